#include "analyzer/engine/inbox.h"

enum { SMALLEST_BUFFER = 512, LARGEST_BUFFER = 64 << 10 };

static bool has_whole_letter(const struct inbox_cursor *cursor)
{
    size_t left = cursor->end - (const char *)cursor->letter;
    return left >= sizeof(struct letter) && left >= cursor->letter->size;
}

/* Reads on from the start of the letter that is cut off. Returns false at the part's end. */
static bool refill(struct inbox_cursor *cursor, size_t size)
{
    while (!has_whole_letter(cursor)) {
        size_t start = cursor->next_offset - (cursor->end - (const char *)cursor->letter);
        if (!cursor->buffer || start == cursor->end_offset)
            return false;
        size = MIN(size, cursor->end_offset - start);
        g_byte_array_set_size(cursor->buffer, size);
        if (!block_read(&cursor->run->block, start, cursor->buffer->data, size))
            return false;
        cursor->letter = (const struct letter *)cursor->buffer->data;
        cursor->end = (const char *)cursor->buffer->data + size;
        cursor->next_offset = start + size;
        size = cursor->letter->size;
    }
    return true;
}

static void close_cursor(const struct inbox *inbox, struct inbox_cursor *cursor)
{
    if (inbox->reading == READ_LAST_TIME &&
        __atomic_sub_fetch(&cursor->run->unread_parts, 1, __ATOMIC_ACQ_REL) == 0)
        block_destroy(&cursor->run->block);
    if (cursor->buffer)
        g_byte_array_unref(cursor->buffer);
    g_free(cursor);
}

static void sift_down(struct inbox *inbox, size_t place)
{
    struct inbox_cursor **heap = inbox->heap;
    struct inbox_cursor *cursor = heap[place];
    for (size_t child; (child = 2 * place + 1) < inbox->count; place = child) {
        child += child + 1 < inbox->count &&
                 letter_precedes(heap[child + 1]->letter, heap[child]->letter);
        if (!letter_precedes(heap[child]->letter, cursor->letter))
            break;
        heap[place] = heap[child];
    }
    heap[place] = cursor;
}

static void open_cursor(struct inbox *inbox, struct run *run, const struct run_part *part)
{
    struct inbox_cursor *cursor = g_new0(struct inbox_cursor, 1);
    cursor->run = run;
    cursor->end_offset = part[1].offset;
    if (run->block.bytes) {
        cursor->letter = (const struct letter *)(run->block.bytes + part->offset);
        cursor->end = run->block.bytes + cursor->end_offset;
        cursor->next_offset = cursor->end_offset;
    } else {
        cursor->buffer = g_byte_array_new();
        cursor->next_offset = part->offset;
    }
    /* Only the first letter is read now: most runs have their turn much later. */
    if (refill(cursor, SMALLEST_BUFFER))
        inbox->heap[inbox->count++] = cursor;
    else
        close_cursor(inbox, cursor);
}

void inbox_init(struct inbox *inbox, struct mail *mail, uint32_t rank, enum reading reading)
{
    *inbox =
        (struct inbox){.heap = g_new(struct inbox_cursor *, mail->runs->len), .reading = reading};
    FOR_EACH (struct run, run, mail->runs) {
        const struct run_part *part = run_find(run, rank);
        if (part->rank == rank)
            open_cursor(inbox, run, part);
    }
    size_t share = store_reading_bytes() / MAX(inbox->count, 1);
    inbox->buffer_bytes = CLAMP(share, SMALLEST_BUFFER, LARGEST_BUFFER);
    for (size_t place = inbox->count / 2; place-- > 0;)
        sift_down(inbox, place);
    inbox->letter = inbox->count ? inbox->heap[0]->letter : NULL;
}

void inbox_deinit(struct inbox *inbox)
{
    while (inbox->count)
        close_cursor(inbox, inbox->heap[--inbox->count]);
    g_free(inbox->heap);
}

void inbox_advance(struct inbox *inbox)
{
    struct inbox_cursor *cursor = inbox->heap[0];
    cursor->letter = (const struct letter *)((const char *)cursor->letter + cursor->letter->size);
    if (G_UNLIKELY(!has_whole_letter(cursor)) && !refill(cursor, inbox->buffer_bytes)) {
        close_cursor(inbox, cursor);
        inbox->heap[0] = inbox->heap[--inbox->count];
    }
    if (inbox->count > 1)
        sift_down(inbox, 0);
    inbox->letter = inbox->count ? inbox->heap[0]->letter : NULL;
}

void inbox_take_batch(struct inbox *inbox, struct batch *batch)
{
    struct letter first = *inbox->letter;
    size_t used = 0;
    batch->count = 0;
    do {
        if (used + inbox->letter->size > batch->capacity) {
            batch->capacity = 2 * (used + inbox->letter->size);
            batch->bytes = g_realloc(batch->bytes, batch->capacity);
        }
        memcpy(batch->bytes + used, inbox->letter, inbox->letter->size);
        used += inbox->letter->size;
        batch->count++;
        inbox_advance(inbox);
    } while (inbox_is_in(inbox, first.group) && inbox->letter->order == first.order);
    if (batch->count > batch->letter_capacity) {
        batch->letter_capacity = 2 * batch->count;
        batch->letters = g_renew(struct letter *, batch->letters, batch->letter_capacity);
    }
    for (size_t index = 0, offset = 0; index < batch->count;
         offset += batch->letters[index++]->size)
        batch->letters[index] = (struct letter *)(batch->bytes + offset);
}

void batch_deinit(struct batch *batch)
{
    g_free(batch->bytes);
    g_free(batch->letters);
}
