#include "runtime/writer/rank.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/naming.h"
#include "runtime/writer/translate.h"

static const char *const raw_suffixes[] = {BUFFER_SUFFIX, SPILL_SUFFIX, STATE_SUFFIX, NULL};

typedef struct raw_rank {
    struct summary *summary;
    GBytes *buffer; /* these two are NULL if there is no such file */
    GBytes *spill;
} RawRank;

static void raw_rank_deinit(struct raw_rank *raw)
{
    summary_destroy(raw->summary);
    g_bytes_unref(raw->buffer);
    g_bytes_unref(raw->spill);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RawRank, raw_rank_deinit)

char *raw_path(const char *experiment, uint32_t rank, const char *suffix)
{
    return g_strdup_printf("%s/" RAW_DIRECTORY "/%u.%s", experiment, rank, suffix);
}

/* A file that was never made is no error; a link that leads nowhere is. */
static bool read_chunks(const char *experiment, uint32_t rank, const char *suffix, bool must_copy,
                        GBytes **bytes, GError **error)
{
    g_autofree char *path = raw_path(experiment, rank, suffix);
    if (lstat(path, &(struct stat){0}) != 0 && errno == ENOENT)
        return true;
    g_autoptr(GBytes) file = file_map(path, error);
    if (file)
        *bytes = must_copy ? g_bytes_new(g_bytes_get_data(file, NULL), g_bytes_get_size(file))
                           : g_bytes_ref(file);
    return file != NULL;
}

/* In this order: a snapshot ends at the time in the state, and chunks move on to the spill. */
static bool read_raw(struct raw_rank *raw, const char *experiment, uint32_t rank, bool is_running,
                     GError **error)
{
    g_autofree char *path = raw_path(experiment, rank, STATE_SUFFIX);
    if (!(raw->summary = summary_load(path, false, error)))
        return false;
    if (raw->summary->process->rank != rank)
        return fail(error, "cannot read %s: it belongs to another rank", path);
    return read_chunks(experiment, rank, BUFFER_SUFFIX, is_running, &raw->buffer, error) &&
           read_chunks(experiment, rank, SPILL_SUFFIX, false, &raw->spill, error);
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

static bool write_events(const struct raw_rank *raw, const char *target, GError **error)
{
    g_autoptr(Archive) archive = archive_create(target, 1, error);
    if (!archive)
        return false;
    g_autoptr(Chunks) chunks = chunks_create(raw->buffer, raw->spill);
    translate_rank(raw->summary, chunks, archive->otf2);
    FOR_EACH (struct thread_record, thread, raw->summary->records[RECORD_THREAD]) {
        uint64_t location = location_id(raw->summary->process->rank,
                                        summary_thread_number(raw->summary, thread->id));
        struct checksum sum = archive_checksum(archive, location, "evt");
        thread->event_bytes = sum.bytes;
        thread->event_checksum = sum.hash;
    }
    return archive_deliver_locations(archive, target, error);
}

/* Nothing replaces the events that made no sense, so their files are not deleted. */
static void set_aside(const char *experiment, uint32_t rank)
{
    g_autofree char *folder = g_build_filename(experiment, DAMAGED_DIRECTORY, NULL);
    mkdir(folder, 0777);
    for (const char *const *suffix = raw_suffixes; *suffix; suffix++) {
        g_autofree char *from = raw_path(experiment, rank, *suffix);
        g_autofree char *to = g_strdup_printf("%s/%u.%s", folder, rank, *suffix);
        rename(from, to);
    }
}

bool rank_write(const char *source, const char *target, uint32_t rank, bool is_running,
                GError **error)
{
    g_auto(RawRank) raw = {0};
    g_autoptr(GError) cause = NULL;
    if (!read_raw(&raw, source, rank, is_running, &cause)) {
        g_set_error_literal(error, UNREADABLE_ERROR, 0, cause->message);
        return false;
    }
    struct process_record *process = raw.summary->process;
    if (is_running && !(process->flags & (PROCESS_EXITED | PROCESS_WINDOW_CLOSED)))
        process->flags |= PROCESS_RUNNING;
    close_profile(raw.summary);
    naming_add(raw.summary);
    if (process->mode == MODE_TRACE && !write_events(&raw, target, error))
        return false;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    summary_seal(raw.summary, bytes);
    g_autofree char *path = raw_path(target, rank, SUMMARY_SUFFIX);
    if (!file_replace(path, bytes->data, bytes->len, error))
        return false;
    if (process->flags & PROCESS_EVENTS_LOST && g_str_equal(source, target))
        set_aside(source, rank);
    return true;
}

char *rank_file_elsewhere(const char *experiment, uint32_t rank)
{
    for (const char *const *suffix = raw_suffixes; *suffix; suffix++) {
        g_autofree char *path = raw_path(experiment, rank, *suffix);
        g_autofree char *linked = g_file_read_link(path, NULL);
        if (linked && access(path, F_OK) != 0 && errno == ENOENT)
            return g_steal_pointer(&linked);
    }
    return NULL;
}

void rank_remove_raw_files(const char *experiment, uint32_t rank)
{
    for (const char *const *suffix = raw_suffixes; *suffix; suffix++) {
        g_autofree char *path = raw_path(experiment, rank, *suffix);
        g_autofree char *linked = g_file_read_link(path, NULL);
        g_autofree char *name = linked ? g_path_get_basename(linked) : NULL;
        if (name && g_str_has_prefix(name, "waitline-") && g_str_has_suffix(name, *suffix))
            remove(linked);
        remove(path);
    }
}
