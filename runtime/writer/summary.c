#include "runtime/writer/summary.h"

#include <string.h>

#include "runtime/format/groups.h"
#include "runtime/support/securing.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/soundness.h"

/* Returns false, and keeps the earlier record, if its id is taken. */
static bool file_record(struct summary *summary, struct record *record)
{
    GHashTable *by_id = summary->by_id[record->kind];
    if (by_id && summary_get(summary, record->kind, record_id(record)))
        return false;
    if (by_id)
        g_hash_table_insert(by_id, GUINT_TO_POINTER(record_id(record)), record);
    g_ptr_array_add(summary->records[record->kind], record);
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(record_id(*(void *const *)left), record_id(*(void *const *)right));
}

static int compare_births(const void *left, const void *right)
{
    const struct thread_record *first = *(void *const *)left;
    const struct thread_record *second = *(void *const *)right;
    return COMPARE(first->birth, second->birth);
}

static struct summary *create(void)
{
    struct summary *summary = g_new0(struct summary, 1);
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        summary->records[kind] = g_ptr_array_new();
        summary->by_id[kind] = record_layouts[kind].has_id ? g_hash_table_new(NULL, NULL) : NULL;
    }
    summary->thread_numbers = g_hash_table_new(NULL, NULL);
    summary->blocks = g_ptr_array_new_with_free_func(g_free);
    return summary;
}

static void put_in_order(struct summary *summary)
{
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++)
        if (record_layouts[kind].has_id)
            g_ptr_array_sort(summary->records[kind], compare_ids);
    GPtrArray *threads = summary->records[RECORD_THREAD];
    g_ptr_array_sort(threads, compare_births);
    for (unsigned number = 0; number < threads->len; number++)
        g_hash_table_insert(summary->thread_numbers,
                            GUINT_TO_POINTER(record_id(threads->pdata[number])),
                            GUINT_TO_POINTER(number + 1));
}

/* The header at this offset, if its record lies within the bytes. */
static bool peek(const char *bytes, size_t size, size_t offset, struct record *header)
{
    *header = (struct record){RECORD_PADDING, 0};
    if (size - offset < sizeof *header)
        return false;
    memcpy(header, bytes + offset, sizeof *header);
    return header->kind != RECORD_END && header->size >= sizeof *header && header->size % 8 == 0 &&
           header->size <= size - offset;
}

static bool check_start(const char *bytes, size_t size, GError **error)
{
    struct process_record process = {0};
    if (size)
        memcpy(&process, bytes, MIN(size, sizeof process));
    if (process.header.kind != RECORD_PROCESS ||
        memcmp(process.magic, FORMAT_MAGIC, sizeof process.magic) != 0)
        return fail(error, "it does not start as Waitline's records do");
    if (process.version < OLDEST_FORMAT_VERSION || process.version > FORMAT_VERSION)
        return fail(error, "it has format version %u, and this Waitline reads versions %d to %d",
                    process.version, OLDEST_FORMAT_VERSION, FORMAT_VERSION);
    return true;
}

/* Where a record's shared part begins, or 0 if its kind has none. */
static size_t shared_offset(uint32_t kind)
{
    return kind == RECORD_NAME || kind == RECORD_PLACE || kind == RECORD_SITE ||
                   kind == RECORD_INLINED
               ? (record_layouts[kind].size + 7) & ~(size_t)7
               : 0;
}

/* NULL if what it shares is not known. */
static struct record *expand(struct summary *summary, const struct record *reference)
{
    uint32_t kind = reference->kind & ~RECORD_BY_KEY;
    size_t offset = shared_offset(kind);
    const struct shared_record *shared =
        offset && reference->size == offset + sizeof shared->key
            ? shared_get(summary->shared, *(const uint64_t *)((const char *)reference + offset))
            : NULL;
    if (!shared)
        return NULL;
    struct record *record = memcpy(g_malloc(offset + shared_size(shared)), reference, offset);
    memcpy((char *)record + offset, shared->bytes, shared_size(shared));
    *record = (struct record){kind, offset + shared_size(shared)};
    g_ptr_array_add(summary->blocks, record);
    return record;
}

static bool says_nothing(const struct record *record)
{
    return record->kind == RECORD_PADDING || record->kind == RECORD_SEAL ||
           record->kind >= RECORD_KIND_COUNT ||
           (record->kind == RECORD_STRETCH && record->size == sizeof(struct stretch_record) &&
            !((const struct stretch_record *)record)->amount);
}

static struct summary *read_records(const void *bytes, size_t size, GHashTable *shared,
                                    GError **error)
{
    if (!check_start(bytes, size, error))
        return NULL;
    g_autoptr(Summary) summary = create();
    summary->shared = shared;
    char *copy = g_memdup2(bytes, size);
    g_ptr_array_add(summary->blocks, copy);
    bool is_damaged = false;
    size_t offset = 0;
    struct record header;
    for (; peek(copy, size, offset, &header); offset += header.size) {
        struct record *record = (struct record *)(copy + offset);
        if (shared && header.kind & RECORD_BY_KEY && !(record = expand(summary, record))) {
            fail(error, "a name that it shares with other ranks is damaged");
            return NULL;
        }
        if (!says_nothing(record))
            is_damaged |= !record_is_sound(record) || !file_record(summary, record);
    }
    if (!summary->records[RECORD_PROCESS]->len ||
        summary->records[RECORD_PROCESS]->pdata[0] != copy) {
        fail(error, "its first record is damaged");
        return NULL;
    }
    summary->process = summary->records[RECORD_PROCESS]->pdata[0];
    g_ptr_array_set_size(summary->records[RECORD_PROCESS], 1);
    if (is_damaged || (header.kind != RECORD_END && offset != size))
        summary->process->flags |= PROCESS_EVENTS_LOST;
    put_in_order(summary);
    return g_steal_pointer(&summary);
}

struct summary *summary_from_state(const void *bytes, size_t size, GError **error)
{
    struct record first;
    size_t skipped = peek(bytes, size, 0, &first) && first.kind == RECORD_HEAD ? first.size : 0;
    return read_records(skipped ? (const char *)bytes + skipped : bytes, size - skipped, NULL,
                        error);
}

static void digest(const void *bytes, size_t size, uint8_t md5[16])
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, bytes, (gssize)size);
    g_checksum_get_digest(checksum, md5, &(gsize){16});
}

struct summary *summary_from_joined(const void *bytes, size_t size, size_t *used,
                                    GHashTable *shared, GError **error)
{
    *used = size;
    if (!check_start(bytes, size, error))
        return NULL;
    size_t offset = 0;
    struct record header;
    bool is_whole;
    /* Shared records vouch for themselves, so they outlive damage to this rank's others. */
    for (; (is_whole = peek(bytes, size, offset, &header)) && header.kind != RECORD_SEAL;
         offset += header.size)
        if (shared && header.kind == RECORD_SHARED)
            shared_add(shared, (const char *)bytes + offset, header.size);
    if (!is_whole || header.size != sizeof(struct seal_record)) {
        fail(error, "it is cut short");
        return NULL;
    }
    *used = offset + header.size;
    uint8_t md5[16];
    digest(bytes, offset, md5);
    if (memcmp(md5, (const char *)bytes + offset + sizeof header, sizeof md5) != 0) {
        fail(error, "its checksum is wrong");
        return NULL;
    }
    return read_records(bytes, offset, shared, error);
}

struct summary *summary_from_sealed(const void *bytes, size_t size, size_t *used, GError **error)
{
    return summary_from_joined(bytes, size, used, NULL, error);
}

struct summary *summary_load(const char *path, bool is_sealed, GError **error)
{
    g_autoptr(GBytes) file = file_load(path, error);
    if (!file)
        return NULL;
    size_t size;
    const void *bytes = g_bytes_get_data(file, &size);
    struct summary *summary = is_sealed ? summary_from_sealed(bytes, size, &size, error)
                                        : summary_from_state(bytes, size, error);
    if (!summary)
        g_prefix_error(error, "cannot read %s: ", path);
    return summary;
}

void summary_destroy(struct summary *summary)
{
    if (!summary)
        return;
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        g_ptr_array_unref(summary->records[kind]);
        g_clear_pointer(&summary->by_id[kind], g_hash_table_unref);
    }
    g_hash_table_unref(summary->thread_numbers);
    g_ptr_array_unref(summary->blocks);
    g_free(summary);
}

/* NULL unless the group has that form, and all its members are known. */
static const struct shared_record *shared_members(const struct summary *summary,
                                                  const struct group_record *group)
{
    const struct shared_record *members =
        group->form == GROUP_SHARED ? shared_get(summary->shared, group_key(group)) : NULL;
    return members && shared_size(members) >= group->size * sizeof(uint32_t) ? members : NULL;
}

static void write_sharing(const struct summary *summary, const struct record *record,
                          GHashTable *keys, GByteArray *bytes)
{
    const struct shared_record *members =
        record->kind == RECORD_GROUP ? shared_members(summary, (const void *)record) : NULL;
    if (members && !g_hash_table_contains(keys, GSIZE_TO_POINTER(members->key)))
        shared_write(keys, members->bytes, shared_size(members), bytes);
    size_t offset = shared_offset(record->kind);
    if (!offset || record->size <= offset + sizeof(uint64_t)) {
        g_byte_array_append(bytes, (const guint8 *)record, record->size);
        return;
    }
    uint64_t key = shared_write(keys, (const char *)record + offset, record->size - offset, bytes);
    struct record header = {record->kind | RECORD_BY_KEY, offset + sizeof key};
    g_byte_array_append(bytes, (const guint8 *)&header, sizeof header);
    g_byte_array_append(bytes, (const guint8 *)(record + 1), offset - sizeof header);
    g_byte_array_append(bytes, (const guint8 *)&key, sizeof key);
}

void summary_seal(const struct summary *summary, GByteArray *bytes)
{
    summary_join(summary, NULL, bytes);
}

void summary_join(const struct summary *summary, GHashTable *keys, GByteArray *bytes)
{
    size_t start = bytes->len;
    for (int kind = RECORD_PROCESS; kind < RECORD_KIND_COUNT; kind++)
        FOR_EACH (const struct record, record, summary->records[kind]) {
            if (keys)
                write_sharing(summary, record, keys, bytes);
            else
                g_byte_array_append(bytes, (const guint8 *)record, record->size);
        }
    struct seal_record seal = {.header = {RECORD_SEAL, sizeof seal}};
    digest(bytes->data + start, bytes->len - start, seal.md5);
    g_byte_array_append(bytes, (const guint8 *)&seal, sizeof seal);
}

struct record *record_create(enum record_kind kind, const void *fixed, size_t fixed_size,
                             const char *const *strings, size_t count)
{
    size_t size = fixed_size;
    for (size_t index = 0; index < count; index++)
        size += strlen(strings[index]) + 1;
    size = (size + 7) & ~(size_t)7;
    struct record *record = memcpy(g_malloc0(size), fixed, fixed_size);
    *record = (struct record){kind, size};
    char *text = (char *)record + fixed_size;
    for (size_t index = 0; index < count; index++)
        text = g_stpcpy(text, strings[index]) + 1;
    return record;
}

void *summary_add(struct summary *summary, enum record_kind kind, const void *fixed,
                  size_t fixed_size, const char *const *strings, size_t count)
{
    struct record *record = record_create(kind, fixed, fixed_size, strings, count);
    g_ptr_array_add(summary->blocks, record);
    file_record(summary, record);
    return record;
}

void *summary_get(const struct summary *summary, enum record_kind kind, uint32_t id)
{
    return g_hash_table_lookup(summary->by_id[kind], GUINT_TO_POINTER(id));
}

GPtrArray *summary_inlined(const struct summary *summary, uint32_t region)
{
    const GPtrArray *all = summary->records[RECORD_INLINED];
    unsigned low = 0;
    for (unsigned high = all->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (record_id(all->pdata[middle]) < region)
            low = middle + 1;
        else
            high = middle;
    }
    GPtrArray *places = g_ptr_array_new();
    while (low < all->len && record_id(all->pdata[low]) == region)
        g_ptr_array_add(places, all->pdata[low++]);
    return places;
}

uint32_t summary_id_limit(const struct summary *summary, enum record_kind kind)
{
    uint32_t limit = 0;
    FOR_EACH (const void, record, summary->records[kind])
        limit = MAX(limit, record_id(record) + 1);
    return limit;
}

uint32_t summary_thread_number(const struct summary *summary, uint32_t id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(summary->thread_numbers, GUINT_TO_POINTER(id))) - 1;
}

const char *summary_text(const struct summary *summary, enum text_role role)
{
    FOR_EACH (const struct text_record, text, summary->records[RECORD_TEXT])
        if (text->role == role)
            return text->text;
    return "";
}

uint64_t summary_end_ticks(const struct summary *summary)
{
    const struct process_record *process = summary->process;
    uint64_t end = process->end_ticks;
    if (!end) {
        end = process->readings[process->latest].ticks;
        FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD])
            end = MAX(end, thread->last_ticks);
    }
    return MAX(end, process->start.ticks);
}

bool summary_is_old(const struct summary *summary)
{
    const struct process_record *process = summary->process;
    return process->readings[process->latest].steady_ns - process->start.steady_ns >=
           WRITE_BACK_SECONDS * UINT64_C(1000000000);
}

double ticks_per_second(struct clock_reading first, struct clock_reading last)
{
    if (last.ticks <= first.ticks || last.steady_ns <= first.steady_ns)
        return 1e9;
    double rate =
        1e9 * (double)(last.ticks - first.ticks) / (double)(last.steady_ns - first.steady_ns);
    return CLAMP(rate, 1e3, 1e12);
}

double summary_ticks_per_second(const struct summary *summary)
{
    const struct process_record *process = summary->process;
    return ticks_per_second(process->start, process->readings[process->latest]);
}

uint32_t summary_member(const struct summary *summary, const struct group_record *group,
                        uint32_t index)
{
    if (!group || index >= group->size)
        return NO_ID;
    const struct shared_record *members = shared_members(summary, group);
    if (group->form == GROUP_SHARED && !members)
        return NO_ID;
    return group_rank(group, members ? (const uint32_t *)members->bytes : NULL, index);
}

const struct group_record *summary_peers(const struct summary *summary,
                                         const struct comm_record *comm)
{
    return summary_get(summary, RECORD_GROUP,
                       comm->remote_group == NO_ID ? comm->group : comm->remote_group);
}

uint32_t summary_world_rank(const struct summary *summary, const struct comm_record *comm,
                            uint32_t peer)
{
    uint32_t rank = summary_member(summary, summary_peers(summary, comm), peer);
    return rank < summary->process->size ? rank : NO_ID;
}

bool summary_is_complete(const struct summary *summary)
{
    uint32_t flags = summary->process->flags;
    bool left_mpi_open = flags & PROCESS_MPI_STARTED && !(flags & PROCESS_MPI_FINISHED);
    bool has_exited = flags & PROCESS_EXITED && !(flags & PROCESS_CRASHED);
    return !(flags & (PROCESS_STATE_LOST | PROCESS_EVENTS_LOST | PROCESS_OTHERS_LOST |
                      PROCESS_GROUP_LOST)) &&
           (flags & PROCESS_WINDOW_CLOSED || (has_exited && !left_mpi_open));
}

uint64_t trace_end_ticks(const struct summary *summary)
{
    const struct process_record *process = summary->process;
    uint64_t end_ticks = summary_end_ticks(summary);
    return process->trace_end == TRACE_WHOLE
               ? end_ticks
               : CLAMP(process->trace_end_ticks, process->start.ticks, end_ticks);
}
