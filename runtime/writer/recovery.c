#include "runtime/writer/recovery.h"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/layout.h"
#include "runtime/support/securing.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/archive.h"
#include "runtime/writer/completion.h"
#include "runtime/writer/parts.h"
#include "runtime/writer/rank.h"
#include "runtime/writer/standing.h"

struct recovery {
    const char *experiment;
    const char *folder; /* this process's own */
    const char *own_events;
    const char *events;
    struct namer *namer;
};

/* Once the summary is there, a process on another node may remove the buffers. */
static bool secure(const char *path, GError **error)
{
    int file = file_open(path, error);
    if (file < 0)
        return false;
    bool is_safe = file_secure(file, false) || fail_system(error, "write", path);
    close(file);
    return is_safe;
}

static bool deliver_events(const struct recovery *recovery, const struct raw_rank *rank,
                           const struct summary *summary, GError **error)
{
    uint32_t count =
        summary->process->mode == MODE_TRACE
            ? summary->records[RECORD_THREAD]->len + summary->records[RECORD_GPU_LOCATION]->len
            : 0;
    /* The flat layout has this folder only once a rank is written. In ours it may have moved up. */
    if (count && rank->is_flat)
        mkdir(recovery->events, 0777);
    for (uint32_t thread = 0; thread < count; thread++) {
        uint64_t location = location_id(summary->process->rank, thread);
        g_autofree char *from = location_file(recovery->own_events, location, "evt");
        g_autofree char *to = location_file(recovery->events, location, "evt");
        if (!secure(from, error))
            return false;
        if (rename(from, to) != 0)
            return fail_system(error, "write", to);
    }
    return true;
}

static bool deliver_summary(const struct recovery *recovery, const struct raw_rank *rank,
                            const struct summary *summary, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    summary_seal(summary, bytes);
    g_autofree char *from = g_build_filename(recovery->folder, SUMMARY_FILE, NULL);
    g_autofree char *to = raw_path(rank, RAW_SUMMARY);
    return file_write(from, bytes->data, bytes->len, error) && secure(from, error) &&
           (rename(from, to) == 0 || fail_system(error, "write", to));
}

static bool write_rank(const struct recovery *recovery, struct raw_rank *rank, GError **error)
{
    g_autoptr(Summary) summary = NULL;
    if (!rank_translate(rank, recovery->folder, &summary, error))
        return false;
    if (!summary)
        return true;
    /* The program may be on this node alone. */
    naming_add(recovery->namer, summary);
    if (!deliver_events(recovery, rank, summary, error) ||
        !deliver_summary(recovery, rank, summary, error))
        return false;
    rank->standing = RANK_WRITTEN;
    return rank_keep_doubtful_files(rank, summary, recovery->experiment, error);
}

static bool write_ranks(struct census *census, const char *folder, GError **error)
{
    g_autofree char *own_events = g_build_filename(folder, ARCHIVE_NAME, NULL);
    g_autofree char *events = completion_events(census->experiment);
    g_autoptr(Namer) namer = namer_create();
    struct recovery recovery = {census->experiment, folder, own_events, events, namer};
    if (mkdir(own_events, 0777) != 0)
        return fail_system(error, "write in", folder);
    /* Processes that do this at once start at different ranks, and so share the work. */
    unsigned count = census->ranks->len;
    for (unsigned index = 0, start = g_random_int() % count; index < count; index++) {
        struct raw_rank *rank =
            &g_array_index(census->ranks, struct raw_rank, (start + index) % count);
        turn_keep();
        if (rank->standing == RANK_ENDED && !write_rank(&recovery, rank, error))
            return false;
    }
    return true;
}

bool recovery_write_ended(struct census *census, GError **error)
{
    if (standing_any(census, RANK_ENDED)) {
        g_autofree char *folder =
            g_build_filename(census->experiment, RAW_DIRECTORY, "work-XXXXXX", NULL);
        if (!temporary_create(folder, 0777))
            return fail_system(error, "write in", census->experiment);
        bool is_written = write_ranks(census, folder, error);
        temporary_remove(folder);
        if (!is_written)
            return false;
    }
    bool is_secured = false;
    FOR_EACH_IN (const struct raw_rank, rank, census->ranks) {
        if (rank->standing != RANK_WRITTEN || (raw_is_released(rank) && !rank->is_flat))
            continue;
        if (!is_secured && !(is_secured = folder_secure(census->experiment, true)))
            return fail_system(error, "write in", census->experiment);
        turn_keep();
        raw_release(rank);
    }
    return true;
}

/* Adds the ranks that are not written. */
static bool fill_part(struct part_writer *part, struct census *census, const char *folder,
                      unsigned *count, GError **error)
{
    FOR_EACH_IN (struct raw_rank, rank, census->ranks) {
        if (rank->standing == RANK_WRITTEN || rank->standing == RANK_BLANK)
            continue;
        turn_keep();
        g_autoptr(Summary) summary = NULL;
        if (!rank_translate(rank, folder, &summary, error))
            return false;
        if (summary)
            part_add(part, summary);
        *count += summary != NULL;
    }
    return part_close(part, false, error);
}

static bool lacks_running_rank(const struct census *census)
{
    FOR_EACH_IN (const struct raw_rank, rank, census->ranks)
        if (rank->problem && rank->standing == RANK_RUNNING)
            return true;
    return false;
}

bool recovery_snapshot(struct census *census, const char *folder, bool *has_trace, GError **error)
{
    g_autofree char *events = g_build_filename(folder, ARCHIVE_NAME, NULL);
    g_autofree char *path = g_build_filename(folder, "unwritten." PART_SUFFIX, NULL);
    if (mkdir(events, 0777) != 0)
        return fail_system(error, "write in", folder);
    g_auto(PartWriter) part = {0};
    unsigned count = 0;
    if (!part_writer_init(&part, path, error) || !fill_part(&part, census, folder, &count, error))
        return false;
    g_autofree char *written_events = completion_events(census->experiment);
    g_autoptr(GArray) sources = completion_sources(census, written_events);
    if (count)
        g_array_append_vals(sources, &(struct source){g_strdup(path)}, 1);
    if (!sources->len)
        return fail(error, "%s holds no recorded rank%s", census->experiment,
                    standing_is_busy(census) ? " yet: its job is still running" : "");
    struct merge merge = {census->experiment,
                          sources,
                          folder,
                          events,
                          recovery_has_losses(census),
                          .lacks_running_rank = lacks_running_rank(census)};
    bool is_merged = merge_ranks(&merge, error);
    *has_trace = merge.has_trace;
    return is_merged;
}

bool recovery_has_losses(const struct census *census)
{
    FOR_EACH_IN (const struct raw_rank, rank, census->ranks)
        if (rank->problem || rank->standing == RANK_SILENT)
            return true;
    return census->problems->len > 0;
}
