#include "analyzer/read/foreign.h"

#include <math.h>

#include "analyzer/read/files.h"
#include "analyzer/shuffle/cluster.h"

struct habits foreign_habits(const struct raw_definitions *raw)
{
    struct habits habits = {true, raw->has_io_paradigm,
                            raw->omitted[OMISSION_DEFINED_InterruptGenerator] > 0};
    FOR_EACH_IN (const struct raw_region, region, raw->regions) {
        enum region_type type = classify_otf2(region->paradigm, region->role, region->flags).type;
        habits.hides_mpi &= type != TYPE_MPI;
        habits.hides_io &= type != TYPE_IO;
    }
    return habits;
}

/* A stated count may be anything, so it only tells whether a location has events. */
static void find_uncounted_events(struct trace *trace)
{
    FOR_EACH_IN (struct location, location, trace->locations) {
        g_autofree char *path = location_path(trace->anchor, location->id, "evt");
        location->events = location->events ? location->events : file_has_events(path);
    }
}

static void add_contexts(struct trace *trace, const struct raw_definitions *raw)
{
    FOR_EACH_IN (const struct raw_link, found, raw->contexts) {
        struct calling_context context = {trace_region_index(trace, found->first), found->second};
        if (context.region != NO_ID)
            g_hash_table_insert(trace->contexts, GUINT_TO_POINTER(found->id),
                                g_memdup2(&context, sizeof context));
    }
}

static void add_files(struct trace *trace, const struct raw_definitions *raw)
{
    FOR_EACH_IN (const struct raw_link, file, raw->files)
        g_hash_table_insert(trace->file_names, GUINT_TO_POINTER(file->id),
                            GUINT_TO_POINTER(file->first + 1));
    FOR_EACH_IN (const struct raw_handle, handle, raw->file_handles) {
        void *name = g_hash_table_lookup(trace->file_names, GUINT_TO_POINTER(handle->file));
        g_hash_table_insert(trace->handle_names, GUINT_TO_POINTER(handle->id),
                            name ? name : GUINT_TO_POINTER(handle->name + 1));
    }
}

/* Only a count that is read at every enter and leave can be told by call path. */
static struct counter_slot slot_of(const struct raw_definitions *raw, struct run *run,
                                   const struct raw_metric *member, bool is_strict)
{
    struct counter_slot slot = {NO_ID, member->mode != OTF2_METRIC_ACCUMULATED_LAST, member->scale};
    const char *name = raw_string(raw, member->name);
    bool adds_up = member->mode == OTF2_METRIC_ACCUMULATED_START ||
                   member->mode == OTF2_METRIC_ACCUMULATED_POINT || !slot.is_total;
    if (is_strict && adds_up && isfinite(slot.scale))
        slot.metric = run_add_counter(run, name, raw_string(raw, member->unit), JOIN_SUM);
    if (slot.metric == NO_ID)
        g_ptr_array_add(run->gaps.unused_metrics, g_strdup(name));
    return slot;
}

static void add_counters(struct trace *trace, const struct raw_definitions *raw, struct run *run)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (struct raw_metric, member, raw->metrics)
        g_hash_table_insert(members, GUINT_TO_POINTER(member->id), member);
    FOR_EACH_IN (const struct raw_metric_class, class, raw->metric_classes) {
        GArray *slots = LIST_OF(counter_slot);
        FOR_EACH_IN (const uint32_t, id, class->members) {
            const struct raw_metric *member = g_hash_table_lookup(members, GUINT_TO_POINTER(*id));
            struct counter_slot slot =
                member ? slot_of(raw, run, member, class->is_strict) : (struct counter_slot){NO_ID};
            g_array_append_val(slots, slot);
        }
        g_hash_table_insert(trace->counter_slots, GUINT_TO_POINTER(class->id), slots);
    }
    for (uint32_t metric = METRIC_COUNT;
         metric < run->metrics->len && run->counts.names->len < MAX_COUNTERS; metric++)
        g_ptr_array_add(run->counts.names, g_strdup(run_metric(run, metric)->name));
}

void foreign_adopt(struct trace *trace, const struct raw_definitions *raw, struct run *run)
{
    find_uncounted_events(trace);
    add_contexts(trace, raw);
    add_files(trace, raw);
    add_counters(trace, raw, run);
    if (cluster_self() == 0)
        memcpy(run->gaps.omitted, raw->omitted, sizeof raw->omitted);
}
