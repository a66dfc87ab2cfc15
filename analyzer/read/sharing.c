#include "analyzer/read/sharing.h"

#include <math.h>

#include "runtime/support/lookup.h"

enum { ESTIMATE_TRAITS = TRAIT_CALLER | TRAIT_ESTIMATED };

struct sharing {
    struct calltree *tree;
    GHashTable *divisions; /* by node and thread */
    GHashTable *variances; /* of double, by region */
};

struct collector {
    struct sharing *sharing;
    const struct summary *summary;
    GHashTable *paths;
    GHashTable *last_places; /* by sample: the index of its last one, plus one */
    GHashTable *targets;     /* by sample and the node from which its path starts */
    GHashTable *working_ns;  /* by thread: its CPU time outside MPI */
};

static bool has_stretches(const struct summary *summary)
{
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        if (record->sample != NO_ID)
            return summary->process->sample_hz && !(summary->process->flags & PROCESS_HAS_HOOKS);
    return false;
}

void sharing_prepare(const struct summary *summary, struct calltree *tree)
{
    if (!has_stretches(summary))
        return;
    FOR_EACH (const struct place_record, place, summary->records[RECORD_PLACE])
        place_function(place, ESTIMATE_TRAITS, tree);
}

/* Innermost first. */
static GPtrArray *list_places(const struct collector *collector, const struct sample_record *sample)
{
    const GPtrArray *all = collector->summary->records[RECORD_PLACE];
    GPtrArray *places = g_ptr_array_new();
    for (unsigned steps = 0; sample && steps < MOST_DEPTH; steps++) {
        unsigned end = GPOINTER_TO_UINT(
            g_hash_table_lookup(collector->last_places, GUINT_TO_POINTER(sample->id)));
        while (end && ((const struct place_record *)all->pdata[end - 1])->sample == sample->id)
            g_ptr_array_add(places, all->pdata[--end]);
        sample = summary_get(collector->summary, RECORD_SAMPLE, sample->parent);
    }
    return places;
}

/* A body that ends in a call leaves no frame, and its callee then stands on OpenMP's library. */
static unsigned count_within_construct(const struct place_record *const *places, unsigned count)
{
    unsigned callees = 0;
    for (unsigned index = 0; index < count; index++) {
        if (places[index]->flags & PLACE_OUTLINED)
            return index;
        if (!callees && index && places[index]->flags & ~places[index - 1]->flags & PLACE_LIBRARY)
            callees = index;
    }
    return callees;
}

/* The program's own functions on the stack. Within an OpenMP construct, those that it calls. */
static const struct node *follow_stack(const struct collector *collector, const struct node *start,
                                       const struct sample_record *sample)
{
    struct calltree *tree = collector->sharing->tree;
    g_autoptr(GPtrArray) places = list_places(collector, sample);
    const struct place_record *const *all = (const void *)places->pdata;
    unsigned count = start->parent ? count_within_construct(all, places->len) : places->len;
    const struct node *node = start;
    while (count--)
        if (!(all[count]->flags & PLACE_LIBRARY))
            node = calltree_child(tree, node, place_function(all[count], ESTIMATE_TRAITS, tree));
    return node;
}

static const struct node *target_of(const struct collector *collector, const struct node *holder,
                                    const struct sample_record *sample)
{
    const struct node *start =
        holder->region->type == TYPE_OMP ? holder : collector->sharing->tree->root;
    void *key = GSIZE_TO_POINTER(pair_key(start->id, sample->id));
    const struct node *target = g_hash_table_lookup(collector->targets, key);
    if (!target) {
        target = follow_stack(collector, start, sample);
        g_hash_table_insert(collector->targets, key, (void *)target);
    }
    return target == start ? holder : target;
}

static double ns_in_mpi(const struct collector *collector, uint32_t thread)
{
    double ticks = 0;
    FOR_EACH (const struct node_record, record, collector->summary->records[RECORD_NODE]) {
        const struct recorded_path *path = recorded_path(collector->paths, record->id);
        if (record->thread == thread && path && path->node->region->type == TYPE_MPI &&
            !(path->node->region->traits & TRAITS_STARTUP))
            ticks += (double)record->totals[0].ticks;
    }
    return 1e9 * ticks / summary_ticks_per_second(collector->summary);
}

/* Of the thread with this id. */
static void find_slowdowns(const struct collector *collector, uint32_t thread,
                           struct divisions *divisions)
{
    const struct schedule_record *record = summary_get(collector->summary, RECORD_SCHEDULE, thread);
    struct schedule_reading total = record ? schedule_total(record) : (struct schedule_reading){0};
    double working_ns = (double)GPOINTER_TO_SIZE(
        g_hash_table_lookup(collector->working_ns, GUINT_TO_POINTER(thread)));
    divisions->slowdown = total.cpu_ns ? 1 + (double)total.ready_ns / (double)total.cpu_ns : 1;
    /* The runtime misses what was lost beside a sleep, so what MPI cannot hold counts too. */
    double absent_in_mpi_ns =
        MAX(ns_in_mpi(collector, thread) - MAX((double)total.cpu_ns - working_ns, 0), 0);
    double lost_ns =
        MAX(record ? 1e6 * record->working_ready_ms : 0, (double)total.ready_ns - absent_in_mpi_ns);
    divisions->working_slowdown = working_ns > 0 ? 1 + lost_ns / working_ns : 1;
}

static void sum_working_time(const struct collector *collector)
{
    FOR_EACH (const struct sample_record, sample, collector->summary->records[RECORD_SAMPLE]) {
        void *thread = GUINT_TO_POINTER(sample->thread);
        if (sample->kind == SAMPLE_CPU ||
            (sample->kind == SAMPLE_KERNEL && sample->parent != NO_ID))
            g_hash_table_insert(collector->working_ns, thread,
                                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(
                                                     collector->working_ns, thread)) +
                                                 sample->ns));
    }
}

/* NULL if the record is none, or has none and none are to be made. */
static struct divisions *divisions_of(const struct collector *collector, uint32_t id, bool makes)
{
    const struct summary *summary = collector->summary;
    const struct node_record *record = summary_get(summary, RECORD_NODE, id);
    uint32_t thread = record ? summary_thread_number(summary, record->thread) : NO_ID;
    if (thread == NO_ID || !record->totals[0].ticks)
        return NULL;
    const struct node *node =
        recorded_path_own(recorded_path(collector->paths, id), collector->sharing->tree);
    struct divisions *divisions = sharing_find(collector->sharing, node, thread);
    if (divisions || !makes)
        return divisions;
    divisions = g_new(struct divisions, 1);
    /* Another thread's time outside all regions is mostly a wait for work. */
    *divisions = (struct divisions){node, 1.0 / summary->process->sample_hz,
                                    summary_ticks_per_second(summary),
                                    .is_idle_by_default = thread > 0 && !node->parent};
    find_slowdowns(collector, record->thread, divisions);
    g_hash_table_insert(collector->sharing->divisions, GSIZE_TO_POINTER(pair_key(node->id, thread)),
                        divisions);
    return divisions;
}

static void add_record(const struct collector *collector, const struct stretch_record *record)
{
    struct divisions *divisions = divisions_of(collector, record->node, false);
    const struct sample_record *sample =
        summary_get(collector->summary, RECORD_SAMPLE, record->sample);
    if (divisions && sample)
        divisions_add_samples(divisions, record, target_of(collector, divisions->node, sample),
                              sample->kind == SAMPLE_BLOCKED);
    else if (divisions && record->sample == NO_ID)
        divisions_add_stretches(divisions, record);
}

static void collect(const struct collector *collector)
{
    const struct summary *summary = collector->summary;
    for (unsigned index = 0; index < summary->records[RECORD_PLACE]->len; index++) {
        const struct place_record *place = summary->records[RECORD_PLACE]->pdata[index];
        g_hash_table_insert(collector->last_places, GUINT_TO_POINTER(place->sample),
                            GUINT_TO_POINTER(index + 1));
    }
    sum_working_time(collector);
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        divisions_of(collector, record->node, record->sample != NO_ID);
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        add_record(collector, record);
    FOR_EACH (const struct node_record, record, summary->records[RECORD_NODE]) {
        struct divisions *divisions = divisions_of(collector, record->id, false);
        if (divisions)
            divisions->seconds += (double)record->totals[0].ticks / divisions->ticks_per_second;
    }
}

static void conclude(void *key, void *divisions, void *variances)
{
    divisions_conclude(divisions, variances);
}

struct sharing *sharing_create(const struct summary *summary, struct calltree *tree)
{
    if (!has_stretches(summary))
        return NULL;
    struct sharing *sharing = g_new(struct sharing, 1);
    *sharing = (struct sharing){
        tree, g_hash_table_new_full(lookup_hash, NULL, NULL, (GDestroyNotify)divisions_destroy),
        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) paths = summary_paths(summary, tree);
    g_autoptr(GHashTable) last_places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) targets = g_hash_table_new(lookup_hash, NULL);
    g_autoptr(GHashTable) working_ns = g_hash_table_new(NULL, NULL);
    collect(&(struct collector){sharing, summary, paths, last_places, targets, working_ns});
    g_hash_table_foreach(sharing->divisions, conclude, sharing->variances);
    return sharing;
}

void sharing_destroy(struct sharing *sharing)
{
    g_hash_table_unref(sharing->divisions);
    g_hash_table_unref(sharing->variances);
    g_free(sharing);
}

struct divisions *sharing_find(const struct sharing *sharing, const struct node *node,
                               uint32_t thread)
{
    return sharing ? g_hash_table_lookup(sharing->divisions,
                                         GSIZE_TO_POINTER(pair_key(node->id, thread)))
                   : NULL;
}

void sharing_add_errors(const struct sharing *sharing, GArray *errors)
{
    g_array_set_size(errors, sharing->tree->regions->len);
    GHashTableIter at;
    g_hash_table_iter_init(&at, sharing->variances);
    for (void *region, *variance; g_hash_table_iter_next(&at, &region, &variance);) {
        double *error = &g_array_index(errors, double, ((const struct region *)region)->id);
        *error = MAX(*error, sqrt(*(const double *)variance));
    }
}
