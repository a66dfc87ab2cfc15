#include "runtime/writer/merge.h"

#include <unistd.h>

#include "runtime/format/conventions.h"
#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/archive.h"
#include "runtime/writer/definitions.h"
#include "runtime/writer/gpu_definitions.h"
#include "runtime/writer/gpu_events.h"
#include "runtime/writer/local_files.h"
#include "runtime/writer/parts.h"
#include "runtime/writer/turn.h"

struct merger {
    const struct merge *merge;
    struct outline *outline;
    struct local_files *files;
    struct definitions *definitions; /* NULL for a profile */
};

static void write_clock(OTF2_GlobalDefWriter *writer, const GPtrArray *hosts)
{
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    FOR_EACH (const struct host, host, hosts) {
        start = MIN(start, host->first.ticks + host_offset(hosts, host, host->first.ticks));
        end = MAX(end, host->end_ticks + host_offset(hosts, host, host->end_ticks));
    }
    const struct host *reference = hosts->pdata[0];
    /* OTF2 rounds the offsets that it interpolates. */
    uint64_t slack = hosts->len > 1 ? 2 : 0;
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, (uint64_t)(ticks_per_second(reference->first, reference->last) + 0.5),
        start - slack, end - start + 2 * slack, reference->first.wall_ns);
}

static void write_locations(OTF2_GlobalDefWriter *writer, struct definitions *definitions,
                            const struct outline *outline)
{
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, definitions_string(definitions, "Linux"),
                                             definitions_string(definitions, "machine"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, 0, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    FOR_EACH (const struct host, host, outline->hosts) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, host->id + 1,
                                                 definitions_string(definitions, host->name),
                                                 definitions_string(definitions, "node"), 0);
        OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, host->id + 1,
                                                       OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    const struct rank_outline *ranks = (const struct rank_outline *)outline->ranks->data;
    g_autofree uint32_t *thread_counts = g_new0(uint32_t, outline->ranks->len);
    for (uint32_t rank = 0; rank < outline->ranks->len; rank++) {
        g_autofree char *name = g_strdup_printf("MPI Rank %u", rank);
        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, definitions_string(definitions, name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            ranks[rank].host ? ranks[rank].host->id + 1 : 0, OTF2_UNDEFINED_LOCATION_GROUP);
        thread_counts[rank] = ranks[rank].host ? ranks[rank].event_counts->len : 0;
    }
    for (uint32_t rank = 0; rank < outline->ranks->len; rank++)
        for (uint32_t thread = 0; thread < MAX(thread_counts[rank], 1); thread++) {
            g_autofree char *name =
                thread ? g_strdup_printf("Thread %u", thread) : g_strdup("Master thread");
            OTF2_GlobalDefWriter_WriteLocation(
                writer, location_id(rank, thread), definitions_string(definitions, name),
                OTF2_LOCATION_TYPE_CPU_THREAD,
                thread_counts[rank] ? g_array_index(ranks[rank].event_counts, uint64_t, thread) : 0,
                rank);
        }
    definitions_start(definitions, thread_counts, outline->ranks->len);
    gpu_define_all(writer, definitions, outline);
}

static bool define_location(const struct merger *merger, uint64_t location,
                            const struct id_maps *maps, const struct host *host,
                            struct checksum events, GError **error)
{
    struct checksum local;
    if (!local_files_define(merger->files, location, maps, host, &local, error))
        return false;
    const uint64_t seals[SEAL_COUNT] = {
        [SEAL_EVENT_BYTES] = events.bytes,
        [SEAL_EVENT_CHECKSUM] = events.hash,
        [SEAL_DEFINITION_CHECKSUM] = local.hash,
    };
    definitions_add_seals(merger->definitions, location, seals);
    return true;
}

static void write_properties(OTF2_Archive *archive, const struct outline *outline)
{
    OTF2_Archive_SetCreator(archive, CREATOR_PREFIX VERSION);
    g_autofree char *version = g_strdup_printf("%d", TRACE_FORMAT_VERSION);
    OTF2_Archive_SetProperty(archive, PROPERTY_VERSION, version, true);
    OTF2_Archive_SetBoolProperty(archive, PROPERTY_INCOMPLETE, outline->is_incomplete, true);
    OTF2_Archive_SetBoolProperty(archive, PROPERTY_MESSAGES_FILTERED, outline->has_hidden_messages,
                                 true);
    OTF2_Archive_SetProperty(archive, PROPERTY_DEFINITIONS_CHECKSUM, BLANK_CHECKSUM, true);
    OTF2_Archive_SetProperty(archive, PROPERTY_ANCHOR_CHECKSUM, BLANK_CHECKSUM, true);
    /* Scalasca replays the messages, and would wait for ever for one that is missing. */
    bool is_whole = !outline->is_incomplete && !outline->has_gaps &&
                    outline->present_ranks >= outline->ranks->len;
    OTF2_Archive_SetBoolProperty(archive, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                 is_whole && !outline->has_hidden_messages, true);
    OTF2_Archive_SetBoolProperty(archive, "OTF2::THREAD_LOCK_EVENT_COMPLETE", is_whole, true);
    OTF2_Archive_SetBoolProperty(archive, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", true, true);
}

/* A file that is missing is damage, which the analysis tells of; unless all have moved on. */
static bool copy_events(const char *source, const char *target, uint64_t location, GError **error)
{
    g_autofree char *from = location_file(source, location, "evt");
    g_autofree char *to = location_file(target, location, "evt");
    return (access(from, R_OK) != 0 && access(source, F_OK) == 0) ||
           file_duplicate(from, to, error);
}

static bool define_rank(const struct merger *merger, const struct rank_outline *rank,
                        const struct summary *summary, GError **error)
{
    const char *events = g_array_index(merger->merge->sources, struct source, rank->source).events;
    struct id_maps maps = definitions_add_rank(merger->definitions, summary);
    bool is_written = true;
    for (uint32_t thread = 0; is_written && thread < rank->event_counts->len; thread++) {
        const struct thread_record *record = summary->records[RECORD_THREAD]->pdata[thread];
        uint64_t location = location_id(summary->process->rank, thread);
        is_written =
            (!events || copy_events(events, merger->merge->events, location, error)) &&
            define_location(merger, location, &maps, rank->host,
                            (struct checksum){record->event_bytes, record->event_checksum}, error);
    }
    const GPtrArray *lanes = summary->records[RECORD_GPU_LOCATION];
    for (uint32_t index = 0; is_written && index < lanes->len; index++) {
        const struct gpu_location_record *record = lanes->pdata[index];
        uint64_t location = gpu_location_id(summary, index);
        is_written =
            (!events || copy_events(events, merger->merge->events, location, error)) &&
            define_location(merger, location, &maps, rank->host,
                            (struct checksum){record->event_bytes, record->event_checksum}, error);
    }
    id_maps_clear(&maps);
    return is_written;
}

/* Communicators list every rank, so one without events still needs its files. */
static bool define_absent_rank(const struct merger *merger, uint32_t rank, GError **error)
{
    struct checksum events;
    return local_files_add_blank(merger->files, rank, &events, error) &&
           define_location(merger, rank, NULL, NULL, events, error);
}

static bool merge_rank(const struct merger *merger, uint32_t number, struct part_writer *joined,
                       GError **error)
{
    const struct rank_outline *rank =
        &g_array_index(merger->outline->ranks, struct rank_outline, number);
    g_autoptr(Summary) summary =
        rank->host ? outline_load(merger->outline, rank, merger->merge->experiment, error) : NULL;
    if (rank->host && !summary)
        return false;
    if (summary) {
        summary->process->flags |= merger->merge->has_losses ? PROCESS_OTHERS_LOST : 0;
        summary->process->flags |= merger->merge->lacks_running_rank ? PROCESS_RUNNING : 0;
        part_add(joined, summary);
    }
    return !merger->definitions ||
           (summary && rank->event_counts->len ? define_rank(merger, rank, summary, error)
                                               : define_absent_rank(merger, number, error));
}

/* The archive is NULL for a profile. */
static bool write_merged(const struct merge *merge, struct outline *outline,
                         struct archive *archive, GError **error)
{
    g_autofree char *path = g_build_filename(merge->folder, SUMMARY_FILE, NULL);
    g_auto(PartWriter) joined = {0};
    if (!part_writer_init(&joined, path, error))
        return false;
    g_autoptr(Definitions) definitions = NULL;
    if (archive) {
        write_properties(archive->otf2, outline);
        OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive->otf2);
        write_clock(writer, outline->hosts);
        definitions = definitions_create(writer);
        write_locations(writer, definitions, outline);
    }
    g_auto(LocalFiles) files = {archive, merge->events, outline->hosts};
    struct merger merger = {merge, outline, &files, definitions};
    for (uint32_t rank = 0; rank < outline->ranks->len; rank++) {
        turn_keep();
        if (!merge_rank(&merger, rank, &joined, error))
            return false;
    }
    return (!archive || (archive_close(archive, error) &&
                         archive_deliver_anchor(archive, merge->folder, error))) &&
           part_close(&joined, false, error);
}

static bool write_trace(const struct merge *merge, struct outline *outline, const char *scratch,
                        GError **error)
{
    g_autoptr(Archive) archive = archive_create_scratch(
        scratch, MAX(outline->location_count + outline->ranks->len, outline->most_ids), error);
    return archive && write_merged(merge, outline, archive, error);
}

bool merge_ranks(struct merge *merge, GError **error)
{
    g_autoptr(Outline) outline = outline_create(merge->sources, merge->has_losses, error);
    if (!outline)
        return false;
    outline->is_incomplete |= merge->has_losses;
    merge->has_trace = outline->has_trace;
    merge->is_old = outline->is_old;
    if (!outline->has_trace)
        return write_merged(merge, outline, NULL, error);
    /* OTF2 writes to the node's own disk if that has room, which spares the shared one calls. */
    return write_trace(merge, outline, g_get_tmp_dir(), NULL) ||
           write_trace(merge, outline, merge->folder, error);
}
