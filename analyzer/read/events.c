#include "analyzer/read/events.h"

#include "analyzer/engine/cluster.h"
#include "analyzer/model/score.h"
#include "analyzer/read/damage.h"
#include "analyzer/read/files.h"
#include "analyzer/read/profile.h"
#include "analyzer/read/reader.h"
#include "runtime/writer/otf2_errors.h"

/* OTF2 searches a list of the locations that it has opened, so a reader is not kept for long. */
enum { LOCATIONS_PER_READER = 256, EVENTS_PER_STEP = 1 << 20 };

struct open_archive {
    OTF2_Reader *otf2;
    OTF2_EvtReaderCallbacks *callbacks;
    uint64_t chunk_bytes;
    unsigned uses;
};

static void close_archive(struct open_archive *archive)
{
    if (archive->otf2) {
        OTF2_Reader_Close(archive->otf2);
        OTF2_EvtReaderCallbacks_Delete(archive->callbacks);
    }
    *archive = (struct open_archive){0};
}

static bool open_archive(struct open_archive *archive, const struct trace *trace)
{
    if (archive->uses++ == LOCATIONS_PER_READER)
        close_archive(archive);
    if (archive->otf2)
        return true;
    if (!(archive->otf2 = trace_open_reader(trace->anchor)))
        return false;
    OTF2_Reader_GetChunkSize(archive->otf2, &archive->chunk_bytes, &(uint64_t){0});
    OTF2_Reader_OpenDefFiles(archive->otf2);
    OTF2_Reader_OpenEvtFiles(archive->otf2);
    archive->callbacks = OTF2_EvtReaderCallbacks_New();
    frames_listen(archive->callbacks);
    traffic_listen(archive->callbacks);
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
static bool read_events(struct reader *reader, const struct location *location)
{
    const struct trace *trace = reader->trace;
    struct open_archive *archive = &reader->job->archives[worker_index];
    g_autofree char *path = location_path(trace->anchor, location->id, "evt");
    enum file_state state = file_state(path);
    if (state == FILE_MISSING)
        return !location->events;
    if (!open_archive(archive, trace) ||
        OTF2_Reader_SelectLocation(archive->otf2, location->id) != OTF2_SUCCESS)
        return false;
    if (!read_local_definitions(archive->otf2, trace, location->id)) {
        damage_mark(&reader->facts, DAMAGE_PARTIAL, location->id, "def");
        return false;
    }
    uint64_t limit = state == FILE_CUT  ? file_whole_events(path, archive->chunk_bytes)
                     : location->events ? location->events
                                        : UINT64_MAX;
    OTF2_EvtReader *source = limit ? OTF2_Reader_GetEvtReader(archive->otf2, location->id) : NULL;
    if (!source)
        return false;
    OTF2_Reader_RegisterEvtCallbacks(archive->otf2, source, archive->callbacks, reader);
    uint64_t total = 0;
    uint64_t count = EVENTS_PER_STEP;
    bool is_sound = true;
    while (is_sound && count == EVENTS_PER_STEP && total < limit) {
        is_sound = OTF2_EvtReader_ReadEvents(source, MIN(limit - total, EVENTS_PER_STEP), &count) ==
                   OTF2_SUCCESS;
        total += count;
        if (count == EVENTS_PER_STEP)
            workers_note_progress((double)count / (double)limit / reader->facts.thread_count);
    }
    OTF2_Reader_CloseEvtReader(archive->otf2, source);
    analysis_count(reader->analysis, TALLY_EVENTS, total);
    reader->facts.is_recorded |= total > 0;
    return is_sound && state == FILE_WHOLE && total >= location->events;
}

static void add_profile(const struct reader *reader, const struct cell *cell, uint32_t thread)
{
    bool is_outside = cell->id == ROOT_NODE;
    if (is_outside &&
        (!reader->trace->is_ours || thread > 0 ||
         to_seconds(cell->ns - reader->off_ns) < LEAST_OUTSIDE_SHARE * reader->facts.seconds))
        return;
    double seconds = to_seconds(cell->ns - (is_outside ? reader->off_ns : 0));
    const double amounts[] = {
        [METRIC_TIME] = seconds,
        [METRIC_VISITS] = cell->node->region->traits & TRAIT_CALLER ? 0 : (double)cell->visits,
        [METRIC_BYTES_SENT] = (double)cell->sent,
        [METRIC_BYTES_RECEIVED] = (double)cell->received,
        [METRIC_BYTES_PUT] = (double)cell->put,
        [METRIC_BYTES_GOT] = (double)cell->got,
    };
    for (uint32_t metric = 0; metric < G_N_ELEMENTS(amounts); metric++)
        analysis_add_value(reader->analysis,
                           (struct value){cell->id, reader->rank, thread, metric, amounts[metric]});
    const struct region *region = cell->node->region;
    struct region_use use = {reader->rank,
                             region->id,
                             cell->visits,
                             cell->buffer_bytes + cell->visits * visit_buffer_bytes(),
                             cell->otf2_bytes + cell->visits * visit_otf2_bytes(region->id),
                             seconds};
    if (!is_outside)
        analysis_append(reader->analysis, reader->analysis->score->uses, &use);
}

/* The summaries do not count these. */
static void add_transfers(const struct reader *reader, const struct cell *cell, uint32_t thread)
{
    analysis_add_value(reader->analysis, (struct value){cell->id, reader->rank, thread,
                                                        METRIC_BYTES_PUT, (double)cell->put});
    analysis_add_value(reader->analysis, (struct value){cell->id, reader->rank, thread,
                                                        METRIC_BYTES_GOT, (double)cell->got});
}

static void read_location(struct reader *reader, uint32_t index)
{
    const struct location *location = trace_location(reader->trace, index);
    reader->location = index;
    frames_begin(reader);
    if (!read_events(reader, location))
        damage_mark(&reader->facts, DAMAGE_PARTIAL, location->id, "evt");
    g_free(otf2_error_take());
    frames_end(reader);
    uint64_t node;
    struct cell *cell;
    LOOKUP_EACH (&reader->cells, node, cell)
        (reader->job->summaries ? add_transfers : add_profile)(reader, cell, location->thread);
    lookup_deinit(&reader->cells);
}

static void read_rank(uint32_t rank, void *data)
{
    const struct reading_job *job = data;
    const uint32_t *first = &job->trace->first_locations[rank];
    g_autofree struct reader *reader = g_new0(struct reader, 1);
    reader->job = job;
    reader->trace = job->trace;
    reader->analysis = job->analysis;
    reader->office = job->office;
    reader->rank = rank;
    reader->facts = *analysis_rank(job->analysis, rank);
    reader->facts.thread_count = first[1] - first[0];
    lookup_init(&reader->forks, (GDestroyNotify)g_array_unref);
    traffic_begin_rank(reader);
    bool is_readable = damage_check_rank(job->trace, &reader->facts);
    for (uint32_t index = first[0]; is_readable && index < first[1]; index++)
        read_location(reader, index);
    traffic_end_rank(reader);
    lookup_deinit(&reader->forks);
    g_free(reader->frames);
    analysis_append(job->analysis, job->facts, &reader->facts);
}

static int compare_flushes(const void *left, const void *right)
{
    const struct flush *first = left;
    const struct flush *second = right;
    return first->location != second->location ? COMPARE(first->location, second->location)
                                               : COMPARE(first->start, second->start);
}

void events_read(struct reading_job *job)
{
    uint32_t rank_count = job->trace->rank_count;
    g_autoptr(GArray) facts = g_array_new(false, false, sizeof(struct rank_facts));
    g_autofree struct open_archive *archives = g_new0(struct open_archive, workers_count());
    job->facts = facts;
    job->archives = archives;
    workers_run("Reading events", cluster_first_rank(cluster_self(), rank_count),
                cluster_first_rank(cluster_self() + 1, rank_count), read_rank, job);
    for (unsigned index = 0; index < workers_count(); index++)
        close_archive(&archives[index]);
    cluster_share(facts);
    FOR_EACH_IN (const struct rank_facts, rank, facts)
        *analysis_rank(job->analysis, rank->rank) = *rank;
    damage_tell(job->trace, job->analysis);
    cluster_share(job->flushes);
    g_array_sort(job->flushes, compare_flushes);
}
