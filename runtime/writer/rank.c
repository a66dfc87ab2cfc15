#include "runtime/writer/rank.h"

#include <stdio.h>

#include "runtime/format/layout.h"
#include "runtime/writer/naming.h"
#include "runtime/writer/translate.h"

char *raw_path(const char *experiment, uint32_t rank, const char *suffix)
{
    return g_strdup_printf("%s/" RAW_DIRECTORY "/%u.%s", experiment, rank, suffix);
}

/* NULL if there is no such file. */
static GBytes *read_raw(const char *experiment, uint32_t rank, const char *suffix, bool must_copy)
{
    g_autofree char *path = raw_path(experiment, rank, suffix);
    char *bytes;
    size_t size;
    if (must_copy)
        return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size)
                                                              : NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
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

static bool write_events(struct summary *summary, GBytes *buffer, GBytes *spill, const char *target,
                         GError **error)
{
    g_autoptr(Archive) archive = archive_create(target, 1, error);
    if (!archive)
        return false;
    g_autoptr(Chunks) chunks = chunks_create(buffer, spill);
    translate_rank(summary, chunks, archive->otf2);
    return archive_deliver_locations(archive, target, error);
}

bool rank_write(const char *source, const char *target, uint32_t rank, bool is_running,
                GError **error)
{
    /* In this order: a snapshot ends at the time in the state, and chunks move on to the spill. */
    g_autofree char *state_path = raw_path(source, rank, STATE_SUFFIX);
    g_autoptr(Summary) summary = summary_load(state_path, false, error);
    if (!summary)
        return false;
    if (summary->process->rank != rank)
        return fail(error, "cannot read %s: it belongs to another rank", state_path);
    g_autoptr(GBytes) buffer = read_raw(source, rank, BUFFER_SUFFIX, is_running);
    g_autoptr(GBytes) spill = read_raw(source, rank, SPILL_SUFFIX, false);
    if (is_running && !(summary->process->flags & (PROCESS_EXITED | PROCESS_WINDOW_CLOSED)))
        summary->process->flags |= PROCESS_RUNNING;
    close_profile(summary);
    naming_add(summary);
    if (summary->process->mode == MODE_TRACE &&
        !write_events(summary, buffer, spill, target, error))
        return false;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    summary_seal(summary, bytes);
    g_autofree char *path = raw_path(target, rank, SUMMARY_SUFFIX);
    return g_file_set_contents_full(
        path, (const char *)bytes->data, bytes->len,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}

void rank_remove_raw_files(const char *experiment, uint32_t rank)
{
    static const char *const suffixes[] = {BUFFER_SUFFIX, SPILL_SUFFIX, STATE_SUFFIX};
    for (size_t index = 0; index < G_N_ELEMENTS(suffixes); index++) {
        g_autofree char *path = raw_path(experiment, rank, suffixes[index]);
        g_autofree char *linked = g_file_read_link(path, NULL);
        g_autofree char *name = linked ? g_path_get_basename(linked) : NULL;
        if (name && g_str_has_prefix(name, "waitline-") && g_str_has_suffix(name, suffixes[index]))
            remove(linked);
        remove(path);
    }
}
