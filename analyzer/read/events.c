#include "analyzer/read/events.h"

#include "analyzer/read/archive.h"
#include "analyzer/read/counter_events.h"
#include "analyzer/read/damage.h"
#include "analyzer/read/files.h"
#include "analyzer/read/frames.h"
#include "analyzer/read/gpu_calls.h"
#include "analyzer/read/io_events.h"
#include "analyzer/read/lock_events.h"
#include "analyzer/read/meetings.h"
#include "analyzer/read/mpi_events.h"
#include "analyzer/read/operations.h"
#include "analyzer/read/profile.h"
#include "analyzer/read/stacks.h"
#include "analyzer/read/stand_in.h"
#include "analyzer/read/stream_events.h"
#include "analyzer/read/traffic.h"
#include "analyzer/read/unused_events.h"
#include "analyzer/read/window_events.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/writer/otf2_errors.h"

/* OTF2 searches a list of the locations that it has opened, so a reader is not kept for long. */
enum { LOCATIONS_PER_READER = 256, EVENTS_PER_STEP = 1 << 20 };

struct open_archive {
    const struct stand_in *stand_in; /* may be NULL */
    const char *anchor;
    OTF2_Reader *otf2;
    OTF2_EvtReaderCallbacks *callbacks;
    OTF2_EvtReaderCallbacks *stream_callbacks;
    uint64_t chunk_bytes;
    unsigned uses;
};

struct reading_job {
    struct run *run;
    const struct summaries *summaries;
    struct draft *draft;
    GArray *facts;
    GArray *files;                 /* of struct traced_file */
    struct open_archive *archives; /* by worker */
};

static void close_archive(struct open_archive *archive)
{
    if (archive->otf2) {
        OTF2_Reader_Close(archive->otf2);
        OTF2_EvtReaderCallbacks_Delete(archive->callbacks);
        OTF2_EvtReaderCallbacks_Delete(archive->stream_callbacks);
    }
    *archive = (struct open_archive){archive->stand_in};
}

static bool ensure_open(struct open_archive *archive, const struct trace *trace, uint64_t location)
{
    const char *anchor = stand_in_anchor(archive->stand_in, trace->anchor, location);
    if (archive->uses++ == LOCATIONS_PER_READER || anchor != archive->anchor)
        close_archive(archive);
    if (archive->otf2)
        return true;
    if (!(archive->otf2 = archive_open(anchor)))
        return false;
    archive->anchor = anchor;
    OTF2_Reader_GetChunkSize(archive->otf2, &archive->chunk_bytes, &(uint64_t){0});
    OTF2_Reader_OpenDefFiles(archive->otf2);
    OTF2_Reader_OpenEvtFiles(archive->otf2);
    archive->callbacks = OTF2_EvtReaderCallbacks_New();
    frames_listen(archive->callbacks);
    mpi_events_listen(archive->callbacks);
    meetings_listen(archive->callbacks);
    window_events_listen(archive->callbacks);
    lock_events_listen(archive->callbacks);
    traffic_listen(archive->callbacks);
    if (!trace->is_ours) {
        stacks_listen(archive->callbacks);
        counter_events_listen(archive->callbacks);
        io_events_listen(archive->callbacks);
        unused_events_listen(archive->callbacks);
    }
    archive->stream_callbacks = OTF2_EvtReaderCallbacks_New();
    unused_events_listen(archive->stream_callbacks);
    stream_events_listen(archive->stream_callbacks);
    return true;
}

/* They map the location's ids to the archive's. Only other tools may leave them out. */
static bool read_local_definitions(OTF2_Reader *otf2, const struct trace *trace, uint64_t id)
{
    g_autofree char *path = location_path(trace->anchor, id, "def");
    enum file_state state = file_state(path);
    if (state != FILE_WHOLE)
        return state == FILE_MISSING && !trace->is_ours;
    OTF2_DefReader *source = OTF2_Reader_GetDefReader(otf2, id);
    bool is_read =
        source && OTF2_Reader_ReadAllLocalDefinitions(otf2, source, &(uint64_t){0}) == OTF2_SUCCESS;
    if (source)
        OTF2_Reader_CloseDefReader(otf2, source);
    return is_read;
}

/* Returns false if some events could not be read. */
static bool read_events(struct reader *reader, struct open_archive *archive,
                        const struct location *location)
{
    const struct trace *trace = reader->trace;

    g_autofree char *path = location_path(trace->anchor, location->id, "evt");
    enum file_state state = file_state(path);
    if (state == FILE_MISSING)
        return !location->events;
    if (!ensure_open(archive, trace, location->id) ||
        OTF2_Reader_SelectLocation(archive->otf2, location->id) != OTF2_SUCCESS)
        return false;
    if (!read_local_definitions(archive->otf2, trace, location->id)) {
        damage_mark(&reader->facts, DAMAGE_PARTIAL, location->id, "def");
        return false;
    }
    /* Other tools may state any count. */
    uint64_t stated = trace->is_ours ? location->events : 0;
    uint64_t limit = state == FILE_CUT ? file_whole_events(path, archive->chunk_bytes)
                     : stated          ? stated
                                       : UINT64_MAX;
    OTF2_EvtReader *source = limit ? OTF2_Reader_GetEvtReader(archive->otf2, location->id) : NULL;
    if (!source)
        return false;
    OTF2_Reader_RegisterEvtCallbacks(
        archive->otf2, source, location->is_stream ? archive->stream_callbacks : archive->callbacks,
        reader);
    uint64_t total = 0;
    uint64_t count = EVENTS_PER_STEP;
    bool is_sound = true;
    while (is_sound && count == EVENTS_PER_STEP && total < limit) {
        is_sound = OTF2_EvtReader_ReadEvents(source, MIN(limit - total, EVENTS_PER_STEP), &count) ==
                   OTF2_SUCCESS;
        total += count;
        if (count == EVENTS_PER_STEP)
            workers_note_progress((double)count /
                                  (double)(location->events > total ? location->events : limit) /
                                  (reader->facts.thread_count + reader->facts.stream_count));
    }
    OTF2_Reader_CloseEvtReader(archive->otf2, source);
    workers_add(&reader->run->tallies[TALLY_EVENTS], total);
    reader->facts.is_recorded |= total > 0;
    return is_sound && state == FILE_WHOLE && total >= stated;
}

static void add_cell(const struct reader *reader, const struct cell *cell, uint32_t thread)
{
    bool is_outside = cell->id == ROOT_NODE;
    const struct region *region = cell->node->region;
    struct path_totals totals = {
        .node = cell->node,
        .region = is_outside ? NULL : region,
        .rank = reader->rank,
        .thread = thread,
        .seconds = to_seconds(cell->ns - (is_outside ? reader->off_ns : 0)),
        .visits = cell->visits,
        .bytes_sent = cell->sent,
        .bytes_received = cell->received,
        .bytes_copied = cell->copied,
        .buffer_bytes = cell->buffer_bytes + cell->visits * visit_buffer_bytes(),
        .otf2_bytes = cell->otf2_bytes + cell->visits * visit_otf2_bytes(region->id),
    };
    /* Only our traces say that time outside all regions is the program's. */
    if (is_outside && !reader->trace->is_ours)
        return;
    if (selection_is_part(&reader->run->selection))
        totals.seconds = 0;
    if (reader->counts)
        profile_add(reader->run, &totals, reader->facts.seconds);
    profile_add_transfers(reader->run, &totals, cell->put, cell->got);
}

static void read_location(struct reader *reader, struct open_archive *archive, uint32_t index)
{
    const struct location *location = trace_location(reader->trace, index);
    reader->location = index;
    frames_begin(reader);
    if (!read_events(reader, archive, location))
        damage_mark(&reader->facts, DAMAGE_PARTIAL, location->id, "evt");
    g_free(otf2_error_take());
    if (!reader->trace->is_ours)
        stacks_end(reader);
    stream_events_end(reader);
    counter_events_end(reader);
    frames_end(reader);
    uint64_t node;
    struct cell *cell;
    LOOKUP_EACH (&reader->cells, node, cell)
        add_cell(reader, cell, location->thread);
    lookup_deinit(&reader->cells);
}

/* The profile has its shares from the summaries, so only the stretches need them. */
static struct sharing *load_sharing(const struct reading_job *job, uint32_t rank)
{
    bool is_needed = job->run->has_estimates && job->summaries && job->draft &&
                     job->draft->graph->parts & GRAPH_STRETCHES;
    g_autoptr(Summary) summary = is_needed ? summaries_load(job->summaries, rank) : NULL;
    return summary ? sharing_create(summary, &job->run->tree) : NULL;
}

static void add_omissions(const struct reader *reader)
{
    for (int kind = 0; !reader->trace->is_ours && kind < OMISSION_COUNT; kind++)
        workers_add(&reader->run->gaps.omitted[kind], reader->omitted[kind]);
    workers_add(&reader->run->gaps.samples, reader->samples);
}

static void read_rank(uint32_t rank, void *data)
{
    const struct reading_job *job = data;
    const uint32_t *first = &job->run->trace->first_locations[rank];
    g_autofree struct reader *reader = g_new0(struct reader, 1);
    reader->summaries = job->summaries;
    reader->counts = !job->summaries || selection_is_part(&job->run->selection);
    reader->trace = job->run->trace;
    reader->run = job->run;
    reader->draft = job->draft;
    reader->rank = rank;
    reader->facts = *run_rank(job->run, rank);
    reader->facts.thread_count = trace_first_stream(job->run->trace, rank) - first[0];
    g_autoptr(Sharing) sharing = load_sharing(job, rank);
    reader->sharing = sharing;
    lookup_init(&reader->forks, (GDestroyNotify)g_array_unref);
    operations_begin_rank(reader);
    traffic_begin_rank(reader);
    bool is_readable = damage_check_rank(job->run->trace, &reader->facts);
    for (uint32_t index = first[0]; is_readable && index < first[1]; index++)
        read_location(reader, &job->archives[worker_index], index);
    operations_end_rank(reader);
    traffic_end_rank(reader);
    io_events_end_rank(reader, job->files);
    gpu_calls_end_rank(reader);
    add_omissions(reader);
    lookup_deinit(&reader->forks);
    g_free(reader->frames);
    workers_append(job->facts, &reader->facts);
}

static int compare_flushes(const void *left, const void *right)
{
    const struct flush *first = left;
    const struct flush *second = right;
    return first->location != second->location ? COMPARE(first->location, second->location)
                                               : COMPARE(first->start, second->start);
}

/* Earlier releases and other tools record some calls without the events that tell for whom they
 * wait. */
static void mark_blind_calls(struct run *run)
{
    uint32_t told = 1u << ROLE_NONE | 1u << ROLE_POST;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        told |= rank->told_roles;
    FOR_EACH (struct region, region, run->tree.regions)
        if (region->type == TYPE_MPI && !(told >> region->role & 1))
            region->traits |= TRAIT_BLIND;
}

void events_read(struct run *run, const struct summaries *summaries, struct draft *draft)
{
    g_autoptr(GArray) facts = LIST_OF(rank_facts);
    g_autoptr(GArray) files = LIST_OF(traced_file);
    g_autofree struct open_archive *archives = g_new0(struct open_archive, workers_count());
    g_autoptr(StandIn) stand_in = stand_in_create(run->trace);
    for (unsigned index = 0; index < workers_count(); index++)
        archives[index].stand_in = stand_in;
    workers_run_ranks("Reading events", run->trace->rank_count, read_rank,
                      &(struct reading_job){run, summaries, draft, facts, files, archives});
    for (unsigned index = 0; index < workers_count(); index++)
        close_archive(&archives[index]);
    cluster_share(facts);
    FOR_EACH_IN (const struct rank_facts, rank, facts)
        *run_rank_to_fill(run, rank->rank) = *rank;
    io_events_list(run, files);
    damage_list(run);
    mark_blind_calls(run);
    cluster_share(run->flushes);
    g_array_sort(run->flushes, compare_flushes);
    if (cluster_self() == 0)
        run->tallies[TALLY_FLUSHES] = MAX(run->tallies[TALLY_FLUSHES], run->flushes->len);
}
