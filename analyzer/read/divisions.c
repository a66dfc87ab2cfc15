#include "analyzer/read/divisions.h"

#include <math.h>

/* A shorter stretch goes whole to one of its parts, each in its turn. */
enum { LEAST_DIVIDED_NS = 2000 };

/* A difference that chance does not make: in standard errors, and in samples. */
enum { SURE_ERRORS = 4, LEAST_DIFFERENCE = 5 };

/* A sleep is timed, so it weighs as much as many samples. */
enum { SLEEP_WEIGHT = 10 };

struct evidence {
    const struct node *node;
    double sampled_seconds;
    double slept_seconds; /* which is never scaled */
};

/* The stretches of one class in a period, and later in a phase. */
struct pool {
    uint32_t period;
    double seconds;
    struct evidence all;
    GHashTable *evidence; /* by node */
    GArray *parts;
};

static void pool_clear(void *data)
{
    struct pool *pool = data;
    g_clear_pointer(&pool->evidence, g_hash_table_unref);
    g_clear_pointer(&pool->parts, g_array_unref);
}

void divisions_destroy(struct divisions *divisions)
{
    g_clear_pointer(&divisions->whole, g_array_unref);
    for (int class = 0; class < STRETCH_CLASSES; class ++)
        g_clear_pointer(&divisions->pools[class], g_array_unref);
    g_free(divisions);
}

static struct pool *pool_of(struct divisions *divisions, uint32_t class, uint32_t period)
{
    if (!divisions->pools[class]) {
        divisions->pools[class] = LIST_OF(pool);
        g_array_set_clear_func(divisions->pools[class], pool_clear);
    }
    GArray *pools = divisions->pools[class];
    if (!pools->len || (class != STRETCH_UNSORTED &&
                        g_array_index(pools, struct pool, pools->len - 1).period < period))
        g_array_append_vals(
            pools,
            &(struct pool){period, .evidence = g_hash_table_new_full(NULL, NULL, NULL, g_free)}, 1);
    return &g_array_index(pools, struct pool, pools->len - 1);
}

static void pool_add(struct pool *pool, const struct evidence *more)
{
    struct evidence *own = g_hash_table_lookup(pool->evidence, more->node);
    if (!own)
        g_hash_table_insert(pool->evidence, (void *)more->node, own = g_new0(struct evidence, 1));
    own->node = more->node;
    own->sampled_seconds += more->sampled_seconds;
    own->slept_seconds += more->slept_seconds;
    pool->all.sampled_seconds += more->sampled_seconds;
    pool->all.slept_seconds += more->slept_seconds;
}

void divisions_add_stretches(struct divisions *divisions, const struct stretch_record *record)
{
    pool_of(divisions, record->class, record->period)->seconds +=
        (double)record->amount / divisions->ticks_per_second;
}

void divisions_add_samples(struct divisions *divisions, const struct stretch_record *record,
                           const struct node *node, bool is_sleep)
{
    double seconds = (double)record->amount / 1e9;
    pool_add(pool_of(divisions, record->class, record->period),
             &(struct evidence){node, is_sleep ? 0 : seconds, is_sleep ? seconds : 0});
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

static GList *list_evidence(const struct pool *pool)
{
    return g_list_sort(g_hash_table_get_values(pool->evidence), compare_evidence);
}

static double awake_seconds(const struct pool *pool)
{
    return MAX(pool->seconds - pool->all.slept_seconds, 0);
}

static double slowdown_of(const struct divisions *divisions, int class)
{
    bool is_long = exp2(class - 1) >= divisions->sample_seconds * divisions->ticks_per_second;
    return is_long ? divisions->working_slowdown : divisions->slowdown;
}

static double samples_of(const struct divisions *divisions, const struct pool *pool)
{
    return pool->all.sampled_seconds / divisions->sample_seconds;
}

/* In samples. Those come at about even steps, so each stretch gains or loses about one at most. */
static double chance_of(const struct divisions *divisions, const struct pool *pool, int class)
{
    enum { DOUBTED_ERRORS = 3 };
    double samples = samples_of(divisions, pool);
    double stretches = class == STRETCH_UNSORTED
                           ? samples
                           : pool->seconds * divisions->ticks_per_second / exp2(class - 1);
    return DOUBTED_ERRORS * (sqrt(MIN(samples, stretches)) + 1);
}

/*
 * Whether the stretches are longer than chance and the want of a core can explain. They were then
 * blocked, in a function that nothing tells.
 */
static bool is_blocked(const struct divisions *divisions, const struct pool *pool, int class)
{
    double most = samples_of(divisions, pool) + chance_of(divisions, pool, class);
    return divisions->is_idle_by_default || awake_seconds(pool) > 1.05 * most *
                                                                      divisions->sample_seconds *
                                                                      slowdown_of(divisions, class);
}

/* A short period may be blocked just as its neighbour is, and yet too short to prove it. */
static bool is_less_blocked(const struct divisions *divisions, const struct pool *pool,
                            const struct pool *other, int class)
{
    return !is_blocked(divisions, pool, class) && is_blocked(divisions, other, class) &&
           samples_of(divisions, pool) - chance_of(divisions, pool, class) >
               samples_of(divisions, other) * awake_seconds(pool) / awake_seconds(other);
}

/* In samples. */
static double weight_of(const struct divisions *divisions, const struct evidence *evidence)
{
    return evidence ? (evidence->sampled_seconds + SLEEP_WEIGHT * evidence->slept_seconds) /
                          divisions->sample_seconds
                    : 0;
}

/* Whether a function has surely more of the first's samples than of the second's. */
static bool has_more(const struct divisions *divisions, const struct pool *first,
                     const struct pool *second)
{
    double firsts = weight_of(divisions, &first->all);
    double seconds = weight_of(divisions, &second->all);
    g_autoptr(GList) all =
        firsts > 0 && seconds > 0 ? g_hash_table_get_values(first->evidence) : NULL;
    for (const GList *item = all; item; item = item->next) {
        const struct evidence *evidence = item->data;
        double here = weight_of(divisions, evidence);
        double there = weight_of(divisions, g_hash_table_lookup(second->evidence, evidence->node));
        double share = (here + there) / (firsts + seconds);
        double excess = here / firsts - there / seconds;
        if (excess * MIN(firsts, seconds) >= LEAST_DIFFERENCE &&
            excess > SURE_ERRORS * sqrt(share * (1 - share) * (1 / firsts + 1 / seconds)))
            return true;
    }
    return false;
}

static void join_phases(struct divisions *divisions, int class)
{
    GArray *pools = divisions->pools[class];
    struct pool *phase = (struct pool *)pools->data;
    for (struct pool *next = phase + 1, *end = phase + pools->len; next < end; next++) {
        struct pool taken = *next;
        *next = (struct pool){0};
        if (is_less_blocked(divisions, phase, &taken, class) ||
            is_less_blocked(divisions, &taken, phase, class) ||
            has_more(divisions, phase, &taken) || has_more(divisions, &taken, phase)) {
            *++phase = taken;
            continue;
        }
        phase->seconds += taken.seconds;
        g_autoptr(GList) all = list_evidence(&taken);
        for (const GList *item = all; item; item = item->next)
            pool_add(phase, item->data);
        pool_clear(&taken);
    }
    g_array_set_size(pools, phase + 1 - (struct pool *)pools->data);
}

/* Of the class, the one that holds the period; or else its first. */
static const struct pool *pool_at(const GArray *pools, double period)
{
    const struct pool *all = (const struct pool *)pools->data;
    unsigned low = 1;
    for (unsigned high = pools->len; low < high;) {
        unsigned middle = (low + high) / 2;
        if (all[middle].period <= period)
            low = middle + 1;
        else
            high = middle;
    }
    return &all[low - 1];
}

/* For a pool that has no samples: that of the nearest class which has. Itself if there is none. */
static const struct pool *stand_in_for(const struct divisions *divisions, const struct pool *pool,
                                       int class)
{
    for (int distance = 1; distance < STRETCH_CLASSES; distance++)
        for (int other = class - distance; other <= class + distance; other += 2 * distance) {
            const GArray *pools =
                other >= 0 && other < STRETCH_CLASSES ? divisions->pools[other] : NULL;
            if (pools && pool_at(pools, pool->period)->all.sampled_seconds > 0)
                return pool_at(pools, pool->period);
        }
    return pool;
}

static void add_variance(GHashTable *variances, const struct region *region, double seconds,
                         double own_samples, double all_samples)
{
    double *variance = g_hash_table_lookup(variances, region);
    if (!variance)
        g_hash_table_insert(variances, (void *)region, variance = g_new0(double, 1));
    double share = (own_samples + 1) / (all_samples + 2);
    *variance += seconds * seconds * share * (1 - share) / (all_samples + 3);
    /* What rests on a sample or two may as well be nothing. */
    double one_sample = seconds / MAX(all_samples, 1);
    *variance = own_samples < 3 ? MAX(*variance, one_sample * one_sample) : *variance;
}

static GArray *divide(const struct divisions *divisions, const struct pool *pool, int class,
                      GHashTable *variances)
{
    const struct pool *source =
        g_hash_table_size(pool->evidence) ? pool : stand_in_for(divisions, pool, class);
    double asleep = pool->seconds - awake_seconds(pool);
    double awake = awake_seconds(pool);
    if (is_blocked(divisions, pool, class))
        awake = MIN(awake, pool->all.sampled_seconds * slowdown_of(divisions, class));
    GArray *parts = LIST_OF(part);
    double rest = 1;
    g_autoptr(GList) all = pool->seconds > 0 ? list_evidence(source) : NULL;
    for (const GList *item = all; item; item = item->next) {
        const struct evidence *evidence = item->data;
        double seconds =
            asleep > 0 ? asleep * evidence->slept_seconds / source->all.slept_seconds : 0;
        if (evidence->sampled_seconds > 0) {
            seconds += awake * evidence->sampled_seconds / source->all.sampled_seconds;
            add_variance(variances, evidence->node->region, awake,
                         evidence->sampled_seconds / divisions->sample_seconds,
                         source->all.sampled_seconds / divisions->sample_seconds);
        }
        if (seconds > 0)
            g_array_append_vals(parts, &(struct part){evidence->node, seconds / pool->seconds}, 1);
        rest -= seconds > 0 ? seconds / pool->seconds : 0;
    }
    if (rest > 1e-9)
        g_array_append_vals(parts, &(struct part){divisions->node, rest}, 1);
    return parts;
}

void divisions_conclude(struct divisions *divisions, GHashTable *variances)
{
    double sorted_seconds = 0;
    for (int class = STRETCH_UNSORTED + 1; class < STRETCH_CLASSES; class ++) {
        if (!divisions->pools[class])
            continue;
        join_phases(divisions, class);
        FOR_EACH_IN (const struct pool, pool, divisions->pools[class])
            sorted_seconds += pool->seconds;
    }
    struct pool *unsorted = pool_of(divisions, STRETCH_UNSORTED, 0);
    unsorted->seconds = MAX(divisions->seconds - sorted_seconds, 1e-9);
    double seconds = sorted_seconds + unsorted->seconds;
    divisions->whole = LIST_OF(part);
    for (int class = 0; class < STRETCH_CLASSES; class ++)
        for (unsigned index = 0; divisions->pools[class] && index < divisions->pools[class]->len;
             index++) {
            struct pool *pool = &g_array_index(divisions->pools[class], struct pool, index);
            pool->parts = divide(divisions, pool, class, variances);
            FOR_EACH_IN (const struct part, part, pool->parts)
                g_array_append_vals(
                    divisions->whole,
                    &(struct part){part->node, part->share * pool->seconds / seconds}, 1);
        }
}

const struct node *divisions_find_last(const struct divisions *divisions)
{
    FOR_EACH_IN (const struct part, part, pool_at(divisions->pools[STRETCH_UNSORTED], 0)->parts)
        if (part->share > 0.5 && part->node != divisions->node)
            return part->node;
    return NULL;
}

void divisions_write(struct divisions *divisions, struct stretch_writer *writer, uint64_t ns,
                     int64_t end_ns, bool marks_visits)
{
    static const double GOLDEN_SECTION = 0.6180339887498949;
    const GArray *pools = divisions->pools[stretch_class(
        (uint64_t)MIN((double)ns * divisions->ticks_per_second / 1e9, 1e19))];
    const GArray *parts =
        pool_at(pools ? pools : divisions->pools[STRETCH_UNSORTED], (double)end_ns / 1e6)->parts;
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
