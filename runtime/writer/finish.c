#include "runtime/writer/finish.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "runtime/format/layout.h"
#include "runtime/support/removal.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/archive.h"
#include "runtime/writer/merge.h"
#include "runtime/writer/rank.h"
#include "runtime/writer/summary.h"

enum { SNAPSHOT_TRIES = 3, DYING_TRIES = 10, DYING_MICROSECONDS = 20000, MOST_SKIPS_TOLD = 3 };

static bool has_raw(const char *experiment, uint32_t rank, const char *suffix)
{
    g_autofree char *path = raw_path(experiment, rank, suffix);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool is_unfinished(const char *experiment)
{
    g_autofree char *raw = g_build_filename(experiment, RAW_DIRECTORY, NULL);
    g_autofree char *identity = g_build_filename(experiment, IDENTITY_FILE, NULL);
    g_autofree char *anchor = g_build_filename(experiment, ANCHOR_FILE, NULL);
    return g_file_test(raw, G_FILE_TEST_IS_DIR) &&
           (g_file_test(identity, G_FILE_TEST_EXISTS) || !g_file_test(anchor, G_FILE_TEST_EXISTS));
}

static int open_identity(const char *experiment, int flags)
{
    g_autofree char *path = g_build_filename(experiment, IDENTITY_FILE, NULL);
    return open(path, flags | O_CLOEXEC);
}

/* The ranks that have any raw file, in order. */
static GArray *list_ranks(const char *experiment)
{
    static const char *const suffixes[] = {"." STATE_SUFFIX, "." BUFFER_SUFFIX, "." SPILL_SUFFIX,
                                           "." SUMMARY_SUFFIX, NULL};
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree char *raw = g_build_filename(experiment, RAW_DIRECTORY, NULL);
    g_autoptr(GDir) files = g_dir_open(raw, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        char *suffix;
        uint32_t rank = MIN(g_ascii_strtoull(name, &suffix, 10), MAX_RANKS);
        if (g_ascii_isdigit(*name) && rank < MAX_RANKS && g_strv_contains(suffixes, suffix) &&
            g_hash_table_add(seen, GUINT_TO_POINTER(rank)))
            g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, compare_ranks);
    return ranks;
}

static struct summary *load_raw(const char *experiment, uint32_t rank, const char *suffix,
                                GError **error)
{
    g_autofree char *path = raw_path(experiment, rank, suffix);
    return summary_load(path, g_str_equal(suffix, SUMMARY_SUFFIX), error);
}

/* Without locks, nothing but its own word tells that a rank has ended. */
static bool may_run_unlocked(const char *experiment, uint32_t rank)
{
    g_autoptr(Summary) state = has_raw(experiment, rank, SUMMARY_SUFFIX)
                                   ? NULL
                                   : load_raw(experiment, rank, STATE_SUFFIX, NULL);
    return state && state->process->flags & PROCESS_UNLOCKED;
}

static bool any_rank_runs(const char *experiment, int identity)
{
    if (lock_is_held(identity, LOCK_FIRST_RANK, 0))
        return true;
    g_autoptr(GArray) ranks = list_ranks(experiment);
    for (unsigned index = 0; index < ranks->len; index++)
        if (may_run_unlocked(experiment, g_array_index(ranks, uint32_t, index)))
            return true;
    return false;
}

static bool link_file(const char *source, const char *target, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(source, name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(from, NULL);
    g_autofree char *to = g_build_filename(target, name, NULL);
    return symlink(absolute, to) == 0 || errno == EEXIST || fail_system(error, "write", to);
}

static bool link_written_rank(const char *source, const char *target, const struct summary *summary,
                              GError **error)
{
    uint32_t rank = summary->process->rank;
    for (uint32_t thread = 0; thread < summary->records[RECORD_THREAD]->len; thread++) {
        g_autofree char *name =
            g_strdup_printf(ARCHIVE_NAME "/%" PRIu64 ".evt", location_id(rank, thread));
        if (!link_file(source, target, name, error))
            return false;
    }
    g_autofree char *name = g_strdup_printf(RAW_DIRECTORY "/%u." SUMMARY_SUFFIX, rank);
    return link_file(source, target, name, error);
}

struct completion {
    const char *source;
    const char *target;
    int identity;
    GPtrArray *notes;
    GPtrArray *summaries;
    unsigned skipped; /* ranks whose files cannot be read here, but may be elsewhere or later */
};

static void skip_rank(struct completion *completion, uint32_t rank, const GError *cause)
{
    if (completion->skipped++ >= MOST_SKIPS_TOLD || !completion->notes)
        return;
    g_autofree char *elsewhere = rank_file_elsewhere(completion->source, rank);
    g_ptr_array_add(
        completion->notes,
        elsewhere
            ? g_strdup_printf("The buffers of rank %u are kept at %s, which "
                              "this machine does not have. Open the "
                              "experiment on that node to add them.",
                              rank, elsewhere)
            : g_strdup_printf(
                  "Rank %u is left out: %s. Its files are kept, and are tried again next time.",
                  rank, cause->message));
}

static bool write_rank(const struct completion *completion, uint32_t rank, GError **error)
{
    bool is_running = completion->source != completion->target &&
                      (lock_is_held(completion->identity, LOCK_FIRST_RANK + rank, 1) ||
                       may_run_unlocked(completion->source, rank));
    return rank_write(completion->source, completion->target, rank, is_running, error);
}

static bool complete_rank(struct completion *completion, uint32_t rank, GError **error)
{
    const char *source = completion->source;
    bool had_summary = has_raw(source, rank, SUMMARY_SUFFIX);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Summary) written = load_raw(source, rank, SUMMARY_SUFFIX, &cause);
    if (written && source != completion->target &&
        !link_written_rank(source, completion->target, written, error))
        return false;
    if (!written && (has_raw(source, rank, STATE_SUFFIX) || !had_summary)) {
        g_clear_error(&cause);
        /* If the rank has ended meanwhile, its files are not lost, and the caller tries again. */
        if (!write_rank(completion, rank, &cause) &&
            (cause->domain != UNREADABLE_ERROR ||
             (!had_summary && has_raw(source, rank, SUMMARY_SUFFIX))))
            return fail(error, "%s", cause->message);
    }
    if (cause)
        skip_rank(completion, rank, cause);
    else
        g_ptr_array_add(completion->summaries, raw_path(completion->target, rank, SUMMARY_SUFFIX));
    return true;
}

/* The rename comes first: half a raw directory would pass for a run with fewer ranks. */
static void remove_raw_directory(const char *experiment, const GArray *ranks)
{
    for (unsigned index = 0; index < ranks->len; index++)
        rank_remove_raw_files(experiment, g_array_index(ranks, uint32_t, index));
    g_autofree char *raw = g_build_filename(experiment, RAW_DIRECTORY, NULL);
    g_autofree char *spent = g_strconcat(raw, ".spent", NULL);
    remove_tree(spent);
    if (rename(raw, spent) == 0)
        remove_tree(spent);
}

static bool complete(const char *source, const char *target, int identity, GPtrArray *notes,
                     GError **error)
{
    g_autoptr(GArray) ranks = list_ranks(source);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(g_free);
    struct completion completion = {source, target, identity, notes, summaries, 0};
    for (unsigned index = 0; index < ranks->len; index++)
        if (!complete_rank(&completion, g_array_index(ranks, uint32_t, index), error))
            return false;
    if (!summaries->len)
        return fail(error, "%s holds no recorded rank%s%s", source, notes && notes->len ? ". " : "",
                    notes && notes->len ? (char *)notes->pdata[notes->len - 1] : "");
    if (!merge_ranks(target, summaries, error))
        return false;
    if (source != target || completion.skipped)
        return true;
    /* A recovery is in no hurry, and its raw files may be the only copy on disk. */
    if (notes)
        syncfs(identity);
    remove_raw_directory(source, ranks);
    return true;
}

/* Ranks that MPI_Init has not tied together may not all have started yet. */
static bool awaits_ranks(const char *experiment, uint32_t rank)
{
    g_autoptr(Summary) own = load_raw(experiment, rank, SUMMARY_SUFFIX, NULL);
    if (!own || own->process->flags & PROCESS_MPI_STARTED)
        return false;
    g_autoptr(GArray) ranks = list_ranks(experiment);
    return ranks->len < own->process->recording_ranks;
}

bool finish_rank(const char *experiment, uint32_t rank, int identity, GError **error)
{
    lock_byte(identity, F_OFD_SETLK, F_RDLCK, LOCK_WRITER);
    /* The rank's monitor may have written it, or another rank that took it for dead. */
    bool is_written = has_raw(experiment, rank, SUMMARY_SUFFIX) || !is_unfinished(experiment);
    if (!is_written && !rank_write(experiment, experiment, rank, false, error))
        return false;
    rank_remove_raw_files(experiment, rank);
    lock_byte(identity, F_OFD_SETLK, F_UNLCK, LOCK_FIRST_RANK + rank);
    if (lock_is_held(identity, LOCK_FIRST_RANK, 0))
        return true;
    int exclusive = open_identity(experiment, O_RDWR);
    lock_byte(exclusive, F_OFD_SETLKW, F_WRLCK, LOCK_FINISHING);
    bool is_done = !is_unfinished(experiment) || any_rank_runs(experiment, identity) ||
                   awaits_ranks(experiment, rank) ||
                   complete(experiment, experiment, identity, NULL, error) ||
                   !is_unfinished(experiment);
    close(exclusive);
    return is_done;
}

static char *take_snapshot(const char *experiment, int identity, GPtrArray *notes, GError **error)
{
    g_autofree char *snapshot = g_build_filename(g_get_tmp_dir(), "waitline-XXXXXX", NULL);
    if (!temporary_create(snapshot, 0700)) {
        fail_system(error, "write in", g_get_tmp_dir());
        return NULL;
    }
    g_autofree char *raw = g_build_filename(snapshot, RAW_DIRECTORY, NULL);
    g_autofree char *traces = g_build_filename(snapshot, ARCHIVE_NAME, NULL);
    mkdir(raw, 0700);
    mkdir(traces, 0700);
    if (complete(experiment, snapshot, identity, notes, error))
        return g_steal_pointer(&snapshot);
    temporary_remove(snapshot);
    return NULL;
}

static bool complete_somewhere(const char *experiment, int identity, bool is_writable,
                               char **snapshot, GPtrArray *notes, GError **error)
{
    /* A launcher may return while the ranks that it killed are still being torn down. */
    for (int try = 0; try < DYING_TRIES && lock_is_held(identity, LOCK_FIRST_RANK, 0); try++)
        g_usleep(DYING_MICROSECONDS);
    unsigned note_count = notes->len;
    if (is_writable && !any_rank_runs(experiment, identity) &&
        complete(experiment, experiment, identity, notes, NULL))
        return true;
    /*
     * A rank that ends during a snapshot takes its files away: then the next try finds its summary.
     */
    for (int try = 1; try <= SNAPSHOT_TRIES && !*snapshot; try++) {
        g_ptr_array_set_size(notes, (int)note_count);
        *snapshot =
            take_snapshot(experiment, identity, notes, try == SNAPSHOT_TRIES ? error : NULL);
    }
    return *snapshot != NULL;
}

static bool finish_unfinished(const char *experiment, char **snapshot, GPtrArray *notes,
                              GError **error)
{
    if (!is_unfinished(experiment))
        return true;
    int identity = open_identity(experiment, O_RDWR);
    bool is_writable = identity >= 0;
    if (!is_writable)
        identity = open_identity(experiment, O_RDONLY);
    /* This also keeps the job's last rank from merging, and removing, what is being read. */
    lock_byte(identity, F_OFD_SETLKW, is_writable ? F_WRLCK : F_RDLCK, LOCK_FINISHING);
    bool is_readable =
        !is_unfinished(experiment) ||
        complete_somewhere(experiment, identity, is_writable, snapshot, notes, error);
    close(identity);
    return is_readable;
}

bool finish_for_reading(const char *experiment, char **snapshot, GPtrArray *notes, GError **error)
{
    *snapshot = NULL;
    if (!finish_unfinished(experiment, snapshot, notes, error))
        return false;
    g_autofree char *damaged = g_build_filename(experiment, DAMAGED_DIRECTORY, NULL);
    if (g_file_test(damaged, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(
            notes,
            g_strdup_printf("Raw files that could be read only in part are kept in %s.", damaged));
    return true;
}
