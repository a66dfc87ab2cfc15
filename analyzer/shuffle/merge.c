#include "analyzer/shuffle/merge.h"

enum { SMALLEST_BUFFER = 512, LARGEST_BUFFER = 64 << 10, PREFETCH_BYTES = 512 };

static bool has_whole_record(const struct merge_cursor *cursor)
{
    size_t left = cursor->end - (const char *)cursor->record;
    return left >= sizeof(struct record_head) && left >= cursor->record->size;
}

static size_t position_of(const struct merge_cursor *cursor)
{
    return cursor->next_offset - (cursor->end - (const char *)cursor->record);
}

/* Reads on from the start of the record that is cut off. Returns false at the part's end. */
static bool refill(struct merge_cursor *cursor, size_t size)
{
    while (!has_whole_record(cursor)) {
        size_t start = position_of(cursor);
        if (!cursor->buffer || start == cursor->end_offset)
            return false;
        size = MIN(size, cursor->end_offset - start);
        g_byte_array_set_size(cursor->buffer, size);
        if (!block_read(&cursor->run->block, start, cursor->buffer->data, size))
            return false;
        cursor->record = (const struct record_head *)cursor->buffer->data;
        cursor->end = (const char *)cursor->buffer->data + size;
        cursor->next_offset = start + size;
        size = cursor->record->size;
    }
    return true;
}

static void close_cursor(struct merge_cursor *cursor)
{
    if (cursor->reading == READ_LAST_TIME &&
        __atomic_sub_fetch(&cursor->run->unread_parts, 1, __ATOMIC_ACQ_REL) == 0)
        block_destroy(&cursor->run->block);
    if (cursor->buffer)
        g_byte_array_unref(cursor->buffer);
    g_free(cursor);
}

static inline struct merge_entry entry_of(struct merge_cursor *cursor)
{
    return (struct merge_entry){cursor->record->group, cursor->record->order, cursor};
}

static inline bool entry_precedes(const struct merge_entry *first, const struct merge_entry *second)
{
    return first->group != second->group ? first->group < second->group
                                         : first->order < second->order;
}

/* Puts the entry in the place, or below it. */
static inline void sift_down(struct merge *merge, size_t place, struct merge_entry entry)
{
    struct merge_entry *heap = merge->heap;
    for (size_t child; (child = 2 * place + 1) < merge->count; place = child) {
        child += child + 1 < merge->count && entry_precedes(&heap[child + 1], &heap[child]);
        if (!entry_precedes(&heap[child], &entry))
            break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

static void make_heap(struct merge *merge)
{
    for (size_t place = merge->count; place-- > 0;)
        sift_down(merge, place, entry_of(merge->heap[place].cursor));
    merge->record = merge->count ? merge->heap[0].cursor->record : NULL;
}

static void open_cursor(struct merge *merge, struct sorted_run *run, const struct run_part *part,
                        enum reading reading)
{
    struct merge_cursor *cursor = g_new0(struct merge_cursor, 1);
    cursor->run = run;
    cursor->reading = reading;
    cursor->end_offset = part[1].offset;
    if (run->block.bytes) {
        cursor->record = (const struct record_head *)(run->block.bytes + part->offset);
        cursor->end = run->block.bytes + cursor->end_offset;
        cursor->next_offset = cursor->end_offset;
    } else {
        cursor->buffer = g_byte_array_new();
        cursor->next_offset = part->offset;
    }
    /* Only the first record is read now: most runs have their turn much later. */
    if (refill(cursor, SMALLEST_BUFFER))
        merge->heap[merge->count++].cursor = cursor;
    else
        close_cursor(cursor);
}

void merge_init(struct merge *merge, struct shuffle *shuffle, uint32_t rank, enum reading reading)
{
    *merge = (struct merge){0};
    merge_include(merge, shuffle, rank, reading);
}

void merge_include(struct merge *merge, struct shuffle *shuffle, uint32_t rank,
                   enum reading reading)
{
    const GPtrArray *runs = shuffle_runs_for(shuffle, rank);
    if (runs)
        merge->heap = g_renew(struct merge_entry, merge->heap, merge->count + runs->len);
    FOR_EACH (struct sorted_run, run, runs) {
        const struct run_part *part = sorted_run_find(run, rank);
        if (part->rank == rank)
            open_cursor(merge, run, part, reading);
    }
    size_t share = store_reading_bytes() / MAX(merge->count, 1);
    merge->buffer_bytes = CLAMP(share, SMALLEST_BUFFER, LARGEST_BUFFER);
    make_heap(merge);
}

void merge_deinit(struct merge *merge)
{
    while (merge->count)
        close_cursor(merge->heap[--merge->count].cursor);
    g_free(merge->heap);
}

void merge_advance(struct merge *merge)
{
    struct merge_cursor *cursor = merge->heap[0].cursor;
    cursor->record =
        (const struct record_head *)((const char *)cursor->record + cursor->record->size);
    __builtin_prefetch((const char *)cursor->record + PREFETCH_BYTES);
    if (G_UNLIKELY(!has_whole_record(cursor)) && !refill(cursor, merge->buffer_bytes)) {
        close_cursor(cursor);
        if (!--merge->count) {
            merge->record = NULL;
            return;
        }
        cursor = merge->heap[merge->count].cursor;
    }
    sift_down(merge, 0, entry_of(cursor));
    merge->record = merge->heap[0].cursor->record;
}

/*
 * Goes on to the last mark before the key, if that lies ahead. Returns false if it cannot be read.
 */
static bool jump(struct merge_cursor *cursor, const struct record_head *key)
{
    const struct run_mark *mark = sorted_run_mark_before(cursor->run, key);
    if (!mark || mark->offset <= position_of(cursor))
        return true;
    cursor->next_offset = MAX(cursor->next_offset, mark->offset);
    cursor->record =
        (const struct record_head *)(cursor->end - (cursor->next_offset - mark->offset));
    return refill(cursor, SMALLEST_BUFFER);
}

void merge_seek(struct merge *merge, uint64_t group, int64_t order)
{
    if (!merge->record)
        return;
    struct record_head key = {.rank = merge->record->rank, .group = group, .order = order};
    for (size_t index = merge->count; index-- > 0;)
        if (!jump(merge->heap[index].cursor, &key)) {
            close_cursor(merge->heap[index].cursor);
            merge->heap[index] = merge->heap[--merge->count];
        }
    make_heap(merge);
    while (merge->record && record_precedes(merge->record, &key))
        merge_advance(merge);
}

void merge_take_batches(struct merge *merge, struct batch *batch, size_t least_count)
{
    struct record_head last;
    size_t used = 0;
    batch->count = 0;
    do {
        if (used + merge->record->size > batch->capacity) {
            batch->capacity = 2 * (used + merge->record->size);
            batch->bytes = g_realloc(batch->bytes, batch->capacity);
        }
        memcpy(batch->bytes + used, merge->record, merge->record->size);
        used += merge->record->size;
        batch->count++;
        last = *merge->record;
        merge_advance(merge);
    } while (merge_is_in(merge, last.group) &&
             (merge->record->order == last.order || batch->count < least_count));
    if (batch->count > batch->record_capacity) {
        batch->record_capacity = 2 * batch->count;
        batch->records = g_renew(struct record_head *, batch->records, batch->record_capacity);
    }
    for (size_t index = 0, offset = 0; index < batch->count;
         offset += batch->records[index++]->size)
        batch->records[index] = (struct record_head *)(batch->bytes + offset);
}

void batch_deinit(struct batch *batch)
{
    g_free(batch->bytes);
    g_free(batch->records);
}
