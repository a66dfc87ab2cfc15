#include "analyzer/read/summary_gpus.h"

#include "analyzer/read/profile.h"
#include "analyzer/read/summary_regions.h"
#include "runtime/format/events.h"
#include "runtime/format/gpu_records.h"

/* A stream's lanes follow the rank's threads as in the trace. Then come those that it lacks. */
static GArray *list_lanes(const struct summary *summary)
{
    GArray *lanes = LIST_OF(gpu_location_record);
    g_autoptr(GHashTable) traced = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct gpu_location_record, lane, summary->records[RECORD_GPU_LOCATION]) {
        g_array_append_vals(lanes, lane, 1);
        g_hash_table_add(traced, GUINT_TO_POINTER(lane->stream));
    }
    FOR_EACH (const struct gpu_stream_record, stream, summary->records[RECORD_GPU_STREAM])
        if (!g_hash_table_contains(traced, GUINT_TO_POINTER(stream->id)))
            g_array_append_vals(lanes, &(struct gpu_location_record){.stream = stream->id}, 1);
    return lanes;
}

static const char *kept_text(const char *field, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(field, (gssize)strnlen(field, size));
    return label_keep(text);
}

#define KEPT(field) kept_text(field, sizeof(field))

void summary_gpus_add_streams(const struct summary *summary, struct run *run)
{
    struct rank_facts *facts = run_rank_to_fill(run, summary->process->rank);
    FOR_EACH (const struct gpu_record, record, summary->records[RECORD_GPU])
        facts->peak_gpu_bytes = record->peak_bytes;
    g_autoptr(GArray) lanes = list_lanes(summary);
    FOR_EACH_IN (const struct gpu_location_record, lane, lanes) {
        const struct gpu_stream_record *record =
            summary_get(summary, RECORD_GPU_STREAM, lane->stream);
        static const struct gpu_stream_record unknown;
        record = record ? record : &unknown;
        g_autofree char *name =
            g_strdup_printf(lane->lane ? "%s.%u" : "%s", KEPT(record->name), lane->lane);
        run_add_stream(run,
                       (struct stream){label_keep(name), KEPT(record->identity.uuid),
                                       KEPT(record->identity.model), record->node_gpus, facts->rank,
                                       facts->thread_count + facts->stream_count});
    }
}

void summary_gpus_add_work(const struct summary *summary, struct run *run)
{
    static const enum stand_in_work copies[GPU_WORK_KINDS] = {[GPU_KERNEL] = OTHER_WORK,
                                                              [GPU_COPY_TO_DEVICE] = COPY_TO_GPU,
                                                              [GPU_COPY_TO_HOST] = COPY_FROM_GPU,
                                                              [GPU_COPY_ON_DEVICES] =
                                                                  COPY_AMONG_GPUS};
    const struct rank_facts *facts = run_rank(run, summary->process->rank);
    FOR_EACH (const struct gpu_record, record, summary->records[RECORD_GPU])
        run->tallies[TALLY_DROPPED_GPU_WORK] += record->dropped;
    g_autoptr(GArray) lanes = list_lanes(summary);
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (unsigned index = lanes->len; index-- > 0;)
        g_hash_table_insert(
            threads,
            GUINT_TO_POINTER(g_array_index(lanes, struct gpu_location_record, index).stream),
            GUINT_TO_POINTER(facts->thread_count + index));
    FOR_EACH (const struct gpu_work_record, work, summary->records[RECORD_GPU_WORK]) {
        uint32_t thread =
            GPOINTER_TO_UINT(g_hash_table_lookup(threads, GUINT_TO_POINTER(work->stream)));
        if (!thread || work->kind >= GPU_WORK_KINDS)
            continue;
        const struct region *region =
            work->kind == GPU_KERNEL ? summary_region(summary, work->region, &run->tree) : NULL;
        region = region && region->traits & TRAIT_ON_GPU ? region
                                                         : run->tree.stand_ins[copies[work->kind]];
        profile_add(run,
                    &(struct path_totals){
                        .node = calltree_child(&run->tree, run->tree.gpus, region),
                        .region = region,
                        .rank = facts->rank,
                        .thread = thread,
                        .seconds = (double)work->ticks / summary_ticks_per_second(summary),
                        .visits = work->visits,
                        .buffer_bytes = work->visits * event_buffer_bytes(EVENT_GPU_WORK),
                        .otf2_bytes = work->visits * 2 * visit_otf2_bytes(work->region),
                        .bytes_copied = work->kind == GPU_KERNEL ? 0 : work->bytes},
                    facts->seconds);
    }
}
