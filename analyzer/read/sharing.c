#include "analyzer/read/sharing.h"

#include <math.h>

#include "runtime/support/lookup.h"

enum { ESTIMATE_TRAITS = TRAIT_CALLER | TRAIT_ESTIMATED };

/* A shorter stretch goes whole to one of its parts, each in its turn. */
enum { LEAST_DIVIDED_NS = 2000 };

struct evidence {
    const struct node *node;
    double sampled_seconds;
    double slept_seconds; /* which is timed, and so is never scaled */
};

/* The stretches of one class. */
struct pool {
    double seconds;
    GHashTable *evidence; /* by node; NULL if there is none */
};

struct holder {
    struct divisions divisions;
    const struct node *node;
    uint32_t thread;
    double seconds;
    double slowdown; /* its thread's time on a core or ready for one, over that on one */
    struct pool pools[STRETCH_CLASSES];
};

struct sharing {
    struct calltree *tree;
    double period_seconds;
    GHashTable *holders;   /* by node and thread */
    GHashTable *variances; /* of double, by region */
};

struct collector {
    struct sharing *sharing;
    const struct summary *summary;
    GHashTable *paths;
    GHashTable *last_places; /* by sample: the index of its last one, plus one */
    GHashTable *targets;     /* by sample and the node from which its path starts */
};

static bool has_stretches(const struct summary *summary)
{
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        if (record->sample != NO_ID)
            return summary->process->sample_hz && !(summary->process->flags & PROCESS_HAS_HOOKS);
    return false;
}

bool sharing_prepare(const struct summary *summary, struct calltree *tree)
{
    if (!has_stretches(summary))
        return false;
    FOR_EACH (const struct place_record, place, summary->records[RECORD_PLACE])
        place_function(place, ESTIMATE_TRAITS, tree);
    return true;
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

static const struct node *target_of(const struct collector *collector, const struct holder *holder,
                                    const struct sample_record *sample)
{
    const struct node *start =
        holder->node->region->type == TYPE_OMP ? holder->node : collector->sharing->tree->root;
    void *key = GSIZE_TO_POINTER(pair_key(start->id, sample->id));
    const struct node *target = g_hash_table_lookup(collector->targets, key);
    if (!target) {
        target = follow_stack(collector, start, sample);
        g_hash_table_insert(collector->targets, key, (void *)target);
    }
    return target == start ? holder->node : target;
}

static double slowdown_of(const struct summary *summary, uint32_t thread)
{
    const struct schedule_record *record = summary_get(summary, RECORD_SCHEDULE, thread);
    struct schedule_reading total = record ? schedule_total(record) : (struct schedule_reading){0};
    return total.cpu_ns ? 1 + (double)total.ready_ns / (double)total.cpu_ns : 1;
}

static void holder_destroy(void *data)
{
    struct holder *holder = data;
    g_clear_pointer(&holder->divisions.whole, g_array_unref);
    for (int class = 0; class < STRETCH_CLASSES; class ++) {
        g_clear_pointer(&holder->divisions.by_class[class], g_array_unref);
        g_clear_pointer(&holder->pools[class].evidence, g_hash_table_unref);
    }
    g_free(holder);
}

/* NULL if the record is none, or has no holder and none is to be made. */
static struct holder *holder_of(const struct collector *collector, uint32_t id, bool makes)
{
    const struct node_record *record = summary_get(collector->summary, RECORD_NODE, id);
    uint32_t thread = record ? summary_thread_number(collector->summary, record->thread) : NO_ID;
    if (thread == NO_ID || !record->totals[0].ticks)
        return NULL;
    const struct node *node =
        recorded_path_own(recorded_path(collector->paths, id), collector->sharing->tree);
    void *key = GSIZE_TO_POINTER(pair_key(node->id, thread));
    struct holder *holder = g_hash_table_lookup(collector->sharing->holders, key);
    if (holder || !makes)
        return holder;
    holder = g_new0(struct holder, 1);
    holder->node = node;
    holder->thread = thread;
    holder->slowdown = slowdown_of(collector->summary, record->thread);
    holder->divisions.ticks_per_ns = summary_ticks_per_second(collector->summary) / 1e9;
    g_hash_table_insert(collector->sharing->holders, key, holder);
    return holder;
}

/* Another thread's time outside all regions is mostly a wait for work. */
static bool is_idle_by_default(const struct holder *holder)
{
    return holder->thread > 0 && !holder->node->parent;
}

static void add_evidence(const struct collector *collector, const struct stretch_record *record)
{
    const struct sample_record *sample =
        summary_get(collector->summary, RECORD_SAMPLE, record->sample);
    struct holder *holder = sample ? holder_of(collector, record->node, true) : NULL;
    if (!holder)
        return;
    struct pool *pool = &holder->pools[record->class];
    if (!pool->evidence)
        pool->evidence = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct node *node = target_of(collector, holder, sample);
    struct evidence *evidence = g_hash_table_lookup(pool->evidence, node);
    if (!evidence)
        g_hash_table_insert(pool->evidence, (void *)node, evidence = g_new0(struct evidence, 1));
    evidence->node = node;
    *(sample->kind == SAMPLE_BLOCKED ? &evidence->slept_seconds : &evidence->sampled_seconds) +=
        (double)record->amount / 1e9;
}

static void collect(const struct collector *collector)
{
    const struct summary *summary = collector->summary;
    double rate = summary_ticks_per_second(summary);
    for (unsigned index = 0; index < summary->records[RECORD_PLACE]->len; index++) {
        const struct place_record *place = summary->records[RECORD_PLACE]->pdata[index];
        g_hash_table_insert(collector->last_places, GUINT_TO_POINTER(place->sample),
                            GUINT_TO_POINTER(index + 1));
    }
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        add_evidence(collector, record);
    struct holder *holder;
    FOR_EACH (const struct stretch_record, record, summary->records[RECORD_STRETCH])
        if (record->sample == NO_ID && (holder = holder_of(collector, record->node, false)))
            holder->pools[record->class].seconds += (double)record->amount / rate;
    FOR_EACH (const struct node_record, record, summary->records[RECORD_NODE])
        if ((holder = holder_of(collector, record->id, false)))
            holder->seconds += (double)record->totals[0].ticks / rate;
}

/* In an order that is the same on every process. */
static int compare_evidence(const void *left, const void *right)
{
    const struct node *first = ((const struct evidence *)left)->node;
    const struct node *second = ((const struct evidence *)right)->node;
    while (first->parent && second->parent && first->region == second->region) {
        first = first->parent;
        second = second->parent;
    }
    return COMPARE(first->region->id, second->region->id);
}

/* The class itself, or else the nearest that has samples. NULL if there is none. */
static const struct pool *nearest_pool(const struct holder *holder, int class)
{
    for (int distance = 0; distance < STRETCH_CLASSES; distance++)
        for (int other = class - distance; other <= class + distance; other += MAX(2 * distance, 1))
            if (other >= 0 && other < STRETCH_CLASSES && holder->pools[other].evidence)
                return &holder->pools[other];
    return NULL;
}

/*
 * The most that samples of this length can stand for, by chance and for want of a core. Time past
 * that was spent blocked, in a function that nothing tells.
 */
static double most_explained(const struct sharing *sharing, const struct holder *holder,
                             double sampled_seconds)
{
    double period = sharing->period_seconds;
    double chance =
        is_idle_by_default(holder) ? 0 : 3 * sqrt(sampled_seconds * period) + 3 * period;
    return (sampled_seconds + chance) * holder->slowdown;
}

static void add_variance(const struct sharing *sharing, const struct region *region, double seconds,
                         double own_samples, double all_samples)
{
    double *variance = g_hash_table_lookup(sharing->variances, region);
    if (!variance)
        g_hash_table_insert(sharing->variances, (void *)region, variance = g_new0(double, 1));
    double share = (own_samples + 1) / (all_samples + 2);
    *variance += seconds * seconds * share * (1 - share) / (all_samples + 3);
}

static GArray *divide(const struct sharing *sharing, const struct holder *holder, int class)
{
    const struct pool *pool = &holder->pools[class];
    const struct pool *source = nearest_pool(holder, class);
    g_autoptr(GList) all =
        source ? g_list_sort(g_hash_table_get_values(source->evidence), compare_evidence) : NULL;
    double sampled = 0;
    double slept = 0;
    for (const GList *item = all; item; item = item->next) {
        sampled += ((const struct evidence *)item->data)->sampled_seconds;
        slept += ((const struct evidence *)item->data)->slept_seconds;
    }
    double asleep = source == pool ? MIN(slept, pool->seconds) : 0;
    double awake =
        MIN(pool->seconds - asleep, most_explained(sharing, holder, source == pool ? sampled : 0));
    GArray *parts = LIST_OF(part);
    double rest = 1;
    for (const GList *item = all; item; item = item->next) {
        const struct evidence *evidence = item->data;
        double seconds = slept > 0 ? asleep * evidence->slept_seconds / slept : 0;
        if (evidence->sampled_seconds > 0) {
            seconds += awake * evidence->sampled_seconds / sampled;
            add_variance(sharing, evidence->node->region, awake,
                         evidence->sampled_seconds / sharing->period_seconds,
                         sampled / sharing->period_seconds);
        }
        if (seconds > 0)
            g_array_append_vals(parts, &(struct part){evidence->node, seconds / pool->seconds}, 1);
        rest -= seconds / pool->seconds;
    }
    if (rest > 1e-9)
        g_array_append_vals(parts, &(struct part){holder->node, rest}, 1);
    return parts;
}

static void conclude(void *key, void *data, void *sharing)
{
    struct holder *holder = data;
    double sorted_seconds = 0;
    for (int class = STRETCH_UNSORTED + 1; class < STRETCH_CLASSES; class ++)
        sorted_seconds += holder->pools[class].seconds;
    holder->pools[STRETCH_UNSORTED].seconds = MAX(holder->seconds - sorted_seconds, 1e-9);
    double seconds = sorted_seconds + holder->pools[STRETCH_UNSORTED].seconds;
    holder->divisions.whole = LIST_OF(part);
    for (int class = 0; class < STRETCH_CLASSES; class ++) {
        if (holder->pools[class].seconds <= 0)
            continue;
        holder->divisions.by_class[class] = divide(sharing, holder, class);
        FOR_EACH_IN (const struct part, part, holder->divisions.by_class[class])
            g_array_append_vals(
                holder->divisions.whole,
                &(struct part){part->node, part->share * holder->pools[class].seconds / seconds},
                1);
    }
}

struct sharing *sharing_create(const struct summary *summary, struct calltree *tree)
{
    if (!has_stretches(summary))
        return NULL;
    struct sharing *sharing = g_new(struct sharing, 1);
    *sharing = (struct sharing){tree, 1.0 / summary->process->sample_hz,
                                g_hash_table_new_full(lookup_hash, NULL, NULL, holder_destroy),
                                g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) paths = summary_paths(summary, tree);
    g_autoptr(GHashTable) last_places = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) targets = g_hash_table_new(lookup_hash, NULL);
    collect(&(struct collector){sharing, summary, paths, last_places, targets});
    g_hash_table_foreach(sharing->holders, conclude, sharing);
    return sharing;
}

void sharing_destroy(struct sharing *sharing)
{
    g_hash_table_unref(sharing->holders);
    g_hash_table_unref(sharing->variances);
    g_free(sharing);
}

struct divisions *sharing_find(const struct sharing *sharing, const struct node *node,
                               uint32_t thread)
{
    struct holder *holder =
        sharing
            ? g_hash_table_lookup(sharing->holders, GSIZE_TO_POINTER(pair_key(node->id, thread)))
            : NULL;
    return holder ? &holder->divisions : NULL;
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

void divisions_write(struct divisions *divisions, struct stretch_writer *writer, uint64_t ns,
                     bool marks_visits)
{
    static const double GOLDEN_SECTION = 0.6180339887498949;
    const GArray *parts =
        divisions->by_class[stretch_class((uint64_t)((double)ns * divisions->ticks_per_ns))];
    parts = parts ? parts : divisions->by_class[STRETCH_UNSORTED];
    divisions->turn += GOLDEN_SECTION - (divisions->turn >= 1 - GOLDEN_SECTION);
    double reached = 0;
    uint64_t written = 0;
    FOR_EACH_IN (const struct part, part, parts) {
        reached += part->share;
        uint64_t end = part + 1 == part_end        ? ns
                       : ns >= LEAST_DIVIDED_NS    ? MIN((uint64_t)(reached * (double)ns), ns)
                       : reached > divisions->turn ? ns
                                                   : 0;
        if (end <= written)
            continue;
        stretches_write(writer, part->node->id, end - written);
        if (marks_visits && part->node->region->traits & TRAIT_ESTIMATED)
            stretches_end_visit(writer, part->node->id, false);
        written = end;
    }
}
