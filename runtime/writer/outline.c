#include "runtime/writer/outline.h"

#include <inttypes.h>
#include <unistd.h>

#include "runtime/format/groups.h"
#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/parts.h"
#include "runtime/writer/turn.h"

enum { MOST_KEPT_BYTES = 64 << 20 };

static void clear_rank(void *rank)
{
    g_clear_pointer(&((struct rank_outline *)rank)->event_counts, g_array_unref);
    g_clear_pointer(&((struct rank_outline *)rank)->streams, g_array_unref);
}

static void add_streams(struct outline *outline, struct rank_outline *rank,
                        const struct summary *summary)
{
    const GPtrArray *locations = summary->records[RECORD_GPU_LOCATION];
    outline->has_gpus |= summary->records[RECORD_GPU]->len || locations->len;
    if (!locations->len || !rank->event_counts->len)
        return;
    rank->streams = g_array_new(false, false, sizeof(struct stream_outline));
    FOR_EACH (const struct gpu_location_record, location, locations) {
        const struct gpu_stream_record *stream =
            summary_get(summary, RECORD_GPU_STREAM, location->stream);
        struct stream_outline lane = {.lane = location->lane, .events = location->events};
        if (stream)
            lane.stream = *stream;
        g_array_append_val(rank->streams, lane);
    }
    outline->location_count += locations->len;
}

static void add_rank(struct summary *summary, size_t offset, size_t size, void *data)
{
    struct outline *outline = data;
    const struct process_record *process = summary->process;
    if (process->size > outline->ranks->len)
        g_array_set_size(outline->ranks, process->size);
    struct rank_outline *rank = &g_array_index(outline->ranks, struct rank_outline, process->rank);
    outline->present_ranks++;
    if (rank->host)
        return;
    *rank = (struct rank_outline){hosts_note(outline->hosts_by_name, summary),
                                  g_array_new(false, false, sizeof(uint64_t)), outline->current,
                                  offset, size};
    if (process->mode == MODE_TRACE)
        FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD])
            g_array_append_val(rank->event_counts, thread->events);
    outline->location_count += rank->event_counts->len;
    add_streams(outline, rank, summary);
    outline->has_trace |= process->mode == MODE_TRACE;
    static const enum record_kind mapped[] = {RECORD_REGION, RECORD_COMM,  RECORD_TEAM,
                                              RECORD_WINDOW, RECORD_GROUP, RECORD_FILE};
    uint32_t ids = 0;
    for (size_t index = 0; index < G_N_ELEMENTS(mapped); index++)
        ids += summary->records[mapped[index]]->len;
    outline->most_ids = MAX(outline->most_ids, ids);
    outline->is_old |= summary_is_old(summary);
    outline->is_incomplete |= !summary_is_complete(summary);
    outline->has_gaps |=
        process->trace_end != TRACE_WHOLE ||
        process->flags & (PROCESS_PAUSED_ONCE | PROCESS_WINDOW_CLOSED | PROCESS_EVENTS_LOST);
    /* Once MPI has started, a rank that has left nothing was not being recorded. */
    if (!(process->flags & PROCESS_MPI_STARTED))
        outline->awaited_ranks = MAX(outline->awaited_ranks, process->recording_ranks);
    FOR_EACH (const struct peer_record, peer, summary->records[RECORD_PEER])
        outline->has_hidden_messages |= peer->filtered_send_tags || peer->filtered_receive_tags;
}

static bool read_sources(struct outline *outline, bool is_lenient, GError **error)
{
    size_t kept_bytes = 0;
    for (; outline->current < outline->sources->len; outline->current++) {
        turn_keep();
        const char *path = g_array_index(outline->sources, struct source, outline->current).path;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GBytes) bytes = file_load(path, &cause);
        if (bytes)
            part_read(bytes, path, outline->shared, add_rank, outline, &cause);
        /* A file that is gone has moved on, and its ranks would be missed. */
        if (cause && (!is_lenient || access(path, F_OK) != 0))
            return fail(error, "%s", cause->message);
        kept_bytes += bytes ? g_bytes_get_size(bytes) : 0;
        g_ptr_array_add(outline->kept,
                        kept_bytes <= MOST_KEPT_BYTES ? g_steal_pointer(&bytes) : NULL);
    }
    return true;
}

/* Returns how many ranks recorded. */
static uint32_t number_hosts(struct outline *outline)
{
    uint32_t count = 0;
    FOR_EACH_IN (struct rank_outline, rank, outline->ranks) {
        count += rank->host != NULL;
        if (rank->host && rank->host->id == NO_ID) {
            rank->host->id = outline->hosts->len;
            g_ptr_array_add(outline->hosts, rank->host);
        }
    }
    return count;
}

struct outline *outline_create(const GArray *sources, bool is_lenient, GError **error)
{
    g_autoptr(Outline) outline = g_new(struct outline, 1);
    *outline = (struct outline){
        .sources = sources,
        .ranks = g_array_new(false, true, sizeof(struct rank_outline)),
        .hosts = g_ptr_array_new(),
        .hosts_by_name = hosts_create(),
        .shared = shared_create(),
        .kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .file = -1,
    };
    g_array_set_clear_func(outline->ranks, clear_rank);
    if (!read_sources(outline, is_lenient, error))
        return NULL;
    uint32_t count = number_hosts(outline);
    outline->is_incomplete |= count < outline->awaited_ranks;
    if (!count)
        fail(error, "no rank can be read");
    else if (count < outline->present_ranks && !is_lenient)
        fail(error, "a rank was recorded on two nodes");
    else
        return g_steal_pointer(&outline);
    return NULL;
}

void outline_destroy(struct outline *outline)
{
    if (outline->file >= 0)
        close(outline->file);
    g_ptr_array_unref(outline->kept);
    g_hash_table_unref(outline->shared);
    g_hash_table_unref(outline->hosts_by_name);
    g_ptr_array_unref(outline->hosts);
    g_array_unref(outline->ranks);
    g_free(outline);
}

static GBytes *read_rank(struct outline *outline, const struct rank_outline *rank, const char *path,
                         GError **error)
{
    GBytes *kept = outline->kept->pdata[rank->source];
    if (kept)
        return g_bytes_new_from_bytes(kept, rank->offset, rank->size);
    if (outline->current != rank->source) {
        if (outline->file >= 0)
            close(outline->file);
        outline->file = file_open(path, error);
        outline->current = rank->source;
    }
    return outline->file < 0 ? NULL
                             : file_read(outline->file, path, rank->offset, rank->size, error);
}

/* A list that is there, but cannot be read now, must not go with the raw directory. */
static bool read_groups(struct summary *summary, const char *experiment, GError **error)
{
    FOR_EACH (const struct group_record, group, summary->records[RECORD_GROUP]) {
        if (group->form != GROUP_SHARED || shared_get(summary->shared, group_key(group)))
            continue;
        g_autofree char *path =
            g_strdup_printf("%s/" GROUPS_DIRECTORY "/%016" PRIx64, experiment, group_key(group));
        g_autoptr(GError) cause = NULL;
        g_autoptr(GBytes) bytes = file_load(path, &cause);
        if (!bytes && !file_is_missing(path))
            return fail(error, "%s", cause->message);
        if (bytes)
            shared_add(summary->shared, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        if (!shared_get(summary->shared, group_key(group)))
            summary->process->flags |= PROCESS_GROUP_LOST;
    }
    return true;
}

struct summary *outline_load(struct outline *outline, const struct rank_outline *rank,
                             const char *experiment, GError **error)
{
    const char *path = g_array_index(outline->sources, struct source, rank->source).path;
    g_autoptr(GBytes) bytes = read_rank(outline, rank, path, error);
    if (!bytes)
        return NULL;
    g_autoptr(Summary) summary =
        summary_from_joined(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &(size_t){0},
                            outline->shared, error);
    if (!summary)
        g_prefix_error(error, "cannot read %s: ", path);
    return summary && read_groups(summary, experiment, error) ? g_steal_pointer(&summary) : NULL;
}
