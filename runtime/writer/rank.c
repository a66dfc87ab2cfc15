#include "runtime/writer/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/layout.h"
#include "runtime/support/lives.h"
#include "runtime/support/securing.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/gpu_events.h"
#include "runtime/writer/translate.h"

typedef struct contents {
    struct summary *summary;
    GBytes *buffer; /* these two are NULL if there is no such file */
    GBytes *spill;
} Contents;

static void contents_deinit(struct contents *contents)
{
    summary_destroy(contents->summary);
    g_bytes_unref(contents->buffer);
    g_bytes_unref(contents->spill);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Contents, contents_deinit)

static bool read_state(struct contents *contents, struct raw_rank *rank, int state, GError **error)
{
    raw_read_head(rank, state, &(struct head_record){0});
    g_autofree char *path = raw_contents_path(rank, RAW_STATE);
    g_autoptr(GBytes) bytes =
        rank->elsewhere ? file_load(path, error) : file_read(state, path, 0, UINT64_MAX, error);
    if (!bytes)
        return false;
    contents->summary =
        summary_from_state(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!contents->summary)
        g_prefix_error(error, "cannot read %s: ", path);
    return contents->summary && (contents->summary->process->rank == rank->rank ||
                                 fail(error, "cannot read %s: it belongs to another rank", path));
}

/* A file that was never made is no error; a link that leads nowhere is. */
static bool read_chunks(const struct raw_rank *rank, enum raw_file file, uint64_t most,
                        GBytes **bytes, GError **error)
{
    g_autofree char *path = raw_contents_path(rank, file);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) whole = file_map(path, &cause);
    if (!whole)
        return (file_is_missing(path) && !(rank->elsewhere && file == RAW_BUFFER && most)) ||
               fail(error, "%s", cause->message);
    size_t size = MIN(most, g_bytes_get_size(whole));
    /* A running rank uses its buffer over and over. */
    *bytes = rank->standing != RANK_ENDED && file == RAW_BUFFER
                 ? g_bytes_new(g_bytes_get_data(whole, NULL), size)
                 : g_bytes_new_from_bytes(whole, 0, size);
    return true;
}

/* In this order: a snapshot ends at the time in the state, and chunks move on to the spill. */
static bool read_events(struct contents *contents, struct raw_rank *rank, GError **error)
{
    const struct process_record *process = contents->summary->process;
    bool tells_all = !rank->is_flat && rank->standing == RANK_ENDED && !rank->is_far;
    uint64_t used_bytes = tells_all ? MIN(process->chunks, UINT32_MAX) * CHUNK_BYTES : UINT64_MAX;
    rank->has[RAW_BUFFER] = true;
    rank->has[RAW_SPILL] |= !tells_all || process->flags & PROCESS_SPILLED;
    return process->mode != MODE_TRACE ||
           (read_chunks(rank, RAW_BUFFER, used_bytes, &contents->buffer, error) &&
            (!rank->has[RAW_SPILL] ||
             read_chunks(rank, RAW_SPILL, UINT64_MAX, &contents->spill, error)));
}

/* Charges the time since each thread's last event to the region that it was in. */
static void close_profile(struct summary *summary)
{
    struct process_record *process = summary->process;
    uint64_t end_ticks = process->end_ticks = summary_end_ticks(summary);
    if (process->parallel_since && end_ticks > process->parallel_since)
        process->parallel_ticks += end_ticks - process->parallel_since;
    process->parallel_since = 0;
    FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD]) {
        struct node_record *node = summary_get(summary, RECORD_NODE, thread->node);
        uint64_t until = thread->join_ticks ? MIN(thread->join_ticks, end_ticks) : end_ticks;
        if (node && until > thread->last_ticks)
            node->totals[thread->paused != 0].ticks += until - thread->last_ticks;
    }
}

static bool seal_events(const struct summary *summary, uint64_t location, uint64_t *bytes,
                        uint64_t *checksum, const char *folder, bool must_secure, GError **error)
{
    g_autofree char *events = g_build_filename(folder, ARCHIVE_NAME, NULL);
    g_autofree char *path = location_file(events, location, "evt");
    int file = file_open(path, error);
    if (file < 0)
        return false;
    struct checksum sum = checksum_descriptor(file);
    *bytes = sum.bytes;
    *checksum = sum.hash;
    bool is_safe = (sum.bytes && (!must_secure || file_secure(file, summary_is_old(summary)))) ||
                   fail_system(error, "write", path);
    close(file);
    return is_safe;
}

static bool write_events(const struct contents *contents, const char *folder, bool must_secure,
                         GError **error)
{
    struct summary *summary = contents->summary;
    close_profile(summary);
    gpu_close_profile(summary);
    if (summary->process->mode != MODE_TRACE)
        return true;
    g_autoptr(Archive) archive = archive_create_for_events(folder, error);
    if (!archive)
        return false;
    g_autoptr(Chunks) chunks = chunks_create(contents->buffer, contents->spill);
    translate_rank(summary, chunks, archive->otf2);
    bool is_written = archive_close(archive, error);
    FOR_EACH (struct thread_record, thread, summary->records[RECORD_THREAD])
        is_written =
            is_written &&
            seal_events(
                summary,
                location_id(summary->process->rank, summary_thread_number(summary, thread->id)),
                &thread->event_bytes, &thread->event_checksum, folder, must_secure, error);
    uint32_t index = 0;
    FOR_EACH (struct gpu_location_record, lane, summary->records[RECORD_GPU_LOCATION])
        is_written = is_written &&
                     seal_events(summary, gpu_location_id(summary, index++), &lane->event_bytes,
                                 &lane->event_checksum, folder, must_secure, error);
    return is_written;
}

struct summary *rank_load_summary(const struct raw_rank *rank, GError **error)
{
    g_autofree char *path = raw_path(rank, RAW_SUMMARY);
    g_autoptr(Summary) summary = summary_load(path, true, error);
    if (summary && summary->process->rank != rank->rank) {
        fail(error, "cannot read %s: it belongs to another rank", path);
        return NULL;
    }
    return g_steal_pointer(&summary);
}

/* So that nobody on this machine takes over while the writer may still be at work. */
static int open_own_state(const char *path, GError **error)
{
    int state = open(path, O_RDWR | O_CLOEXEC);
    struct life attendant = life_of(getppid());
    if (state < 0)
        fail_system(error, "read", path);
    else
        (void)!pwrite(state, &attendant, sizeof attendant, offsetof(struct head_record, attendant));
    return state;
}

static bool save_own_summary(const struct raw_rank *rank, const struct summary *summary,
                             GError **error)
{
    g_autofree char *path = raw_path(rank, RAW_SUMMARY);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    summary_seal(summary, bytes);
    FILE *file = fopen(path, "we");
    if (!file)
        return fail_system(error, "write", path);
    fwrite(bytes->data, 1, bytes->len, file);
    if (file_close_secured(file, path, summary_is_old(summary), error))
        return true;
    unlink(path);
    return false;
}

static void note_writing_time(struct summary *summary, int64_t start_us)
{
    const GPtrArray *threads = summary->records[RECORD_THREAD];
    if (threads->len && !(summary->process->flags & PROCESS_WINDOW_CLOSED))
        ((struct thread_record *)threads->pdata[0])->writing_ms =
            (g_get_monotonic_time() - start_us) / 1000;
}

struct summary *rank_write_own(struct raw_rank *rank, const char *experiment, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    g_autofree char *path = raw_path(rank, RAW_STATE);
    int state = open_own_state(path, error);
    if (state < 0)
        return NULL;
    g_auto(Contents) contents = {0};
    rank->standing = RANK_ENDED;
    rank->has[RAW_STATE] = true;
    bool is_read = read_state(&contents, rank, state, error);
    close(state);
    is_read = is_read && read_events(&contents, rank, error);
    /* Its monitor may have written it, and then failed to finish the experiment. */
    struct summary *written = !is_read || contents.summary->process->flags & PROCESS_WINDOW_CLOSED
                                  ? rank_load_summary(rank, NULL)
                                  : NULL;
    if (written) {
        g_clear_error(error);
        return written;
    }
    g_autofree char *raw = g_build_filename(experiment, RAW_DIRECTORY, NULL);
    if (!is_read || !write_events(&contents, raw, true, error))
        return NULL;
    note_writing_time(contents.summary, start_us);
    return save_own_summary(rank, contents.summary, error) ? g_steal_pointer(&contents.summary)
                                                           : NULL;
}

static bool read_others(struct contents *contents, struct raw_rank *rank, GError **error)
{
    g_autofree char *path = raw_path(rank, RAW_STATE);
    int state = file_open(path, error);
    if (state < 0)
        return false;
    bool is_read = read_state(contents, rank, state, error);
    close(state);
    return is_read && read_events(contents, rank, error);
}

bool rank_keep_doubtful_files(struct raw_rank *rank, const struct summary *summary,
                              const char *experiment, GError **error)
{
    const char *folder = summary->process->flags & PROCESS_EVENTS_LOST ? DAMAGED_DIRECTORY
                         : rank->is_only_silent                        ? KEPT_DIRECTORY
                                                                       : NULL;
    if (!folder || raw_set_aside(rank, experiment, folder, error))
        return true;
    /* Whoever found the summary would remove the files. */
    g_autofree char *path = raw_path(rank, RAW_SUMMARY);
    unlink(path);
    return false;
}

static bool has_visits(const struct summary *summary)
{
    FOR_EACH (const struct node_record, node, summary->records[RECORD_NODE])
        if (node->totals[0].visits || node->totals[0].ticks)
            return true;
    return false;
}

bool rank_translate(struct raw_rank *rank, const char *folder, struct summary **summary,
                    GError **error)
{
    *summary = NULL;
    g_auto(Contents) contents = {0};
    g_autoptr(GError) cause = NULL;
    bool was_released = raw_is_released(rank);
    bool is_read = read_others(&contents, rank, &cause);
    /* Files go only after the summary has come. If that is not here yet, all of them were read. */
    g_autoptr(GError) damage = NULL;
    g_autoptr(Summary) written = rank_load_summary(rank, &damage);
    if (written) {
        rank->standing = RANK_WRITTEN;
        return true;
    }
    if (file_is_missing(rank->folder))
        return fail(error, "%s was moved while it was being read", rank->folder);
    if (!is_read || (was_released && !contents.buffer && contents.summary->process->chunks)) {
        g_free(rank->problem);
        rank->problem = g_strdup(was_released ? damage->message : cause->message);
        return true;
    }
    struct process_record *process = contents.summary->process;
    if (rank->is_far && !has_visits(contents.summary)) {
        g_free(rank->problem);
        rank->problem = g_strdup("none of the records has reached the file system");
        return true;
    }
    if (rank->is_far)
        process->flags |= PROCESS_SEEN_FROM_AFAR;
    if ((rank->standing == RANK_RUNNING || rank->standing == RANK_ENDING) &&
        !(process->flags & (PROCESS_EXITED | PROCESS_WINDOW_CLOSED)))
        process->flags |= PROCESS_RUNNING;
    if (!write_events(&contents, folder, false, error))
        return false;
    *summary = g_steal_pointer(&contents.summary);
    return true;
}
