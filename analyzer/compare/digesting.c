/* Makes a digest of an analysis. */
#include <math.h>

#include "analyzer/compare/digest.h"
#include "analyzer/passes/causes.h"
#include "analyzer/steps/steps.h"
#include "runtime/support/lookup.h"

enum { MOST_NAME_CHARACTERS = 400, MOST_NAMED_HOSTS = 4 };

struct digester {
    const struct analysis *analysis;
    struct digest *digest;
    uint32_t *places; /* by region: its function, from 1 */
    uint32_t *ranks;  /* by function: those that have it */
    double *by_node;
};

/* On one thread, or on one rank. */
struct own_time {
    double all;
    double busy;
};

/* A long one ends in a hash of the whole. */
static char *bounded(const char *name)
{
    if (g_utf8_strlen(name, -1) <= MOST_NAME_CHARACTERS)
        return g_strdup(name);
    g_autofree char *head = g_utf8_substring(name, 0, MOST_NAME_CHARACTERS);
    return g_strdup_printf("%s... %08x", head, g_str_hash(name));
}

static uint32_t place_of(struct digester *digester, const struct region *region)
{
    GArray *functions = digester->digest->functions;
    if (digester->places[region->id])
        return digester->places[region->id] - 1;
    g_autofree char *name = region_short_name(region);
    struct digest_function function = {
        bounded(name),
        bounded(region->label.base ? region->label.base : name),
        bounded(region->name),
        *region->file && region->type != TYPE_MPI ? g_path_get_basename(region->file)
                                                  : g_strdup(""),
        region->line,
        region->type,
        region->type == TYPE_MPI || region->traits & TRAITS_TEAM_WAIT ||
            region->gpu_role == GPU_SYNCHRONISES,
        region->traits & TRAIT_THROTTLED,
        {.least = INFINITY}};
    g_array_append_val(functions, function);
    digester->places[region->id] = functions->len;
    return functions->len - 1;
}

/* A thread that is no worker of a team mostly sleeps. */
static bool counts(const struct node *node, const struct value *value)
{
    return !node_is_within(node, TRAITS_STARTUP) &&
           (value->thread == 0 || node_is_within(node, TRAIT_PARALLEL) || node_is_gpu_work(node));
}

/* Returns the seconds of its main thread. */
static double sum_threads(struct digester *digester, const GArray *values, struct lookup *threads)
{
    double seconds = 0;
    FOR_EACH_IN (const struct value, value, values) {
        const struct node *node = calltree_node(&digester->analysis->run->tree, value->node);
        if (!counts(node, value))
            continue;
        uint32_t place = place_of(digester, node->region);
        struct figures *figures = &digest_function(digester->digest, place)->figures;
        uint32_t thread = node_is_gpu_work(node) ? 0 : value->thread;
        struct own_time *own = lookup_make(threads, pair_key(place, thread), sizeof *own);
        double time = value->metric == METRIC_TIME ? value->amount : 0;
        own->all += time;
        own->busy += metric_is_wait(value->metric) ? -value->amount : time;
        figures->visits += value->metric == METRIC_VISITS ? value->amount : 0;
        figures->critical += value->metric == METRIC_CRITICAL_PATH ? value->amount : 0;
        digester->by_node[node->id] += time;
        seconds += value->thread ? 0 : time;
    }
    return seconds;
}

static void add_rank(struct digester *digester, uint32_t rank, const GArray *values)
{
    struct lookup threads;
    struct lookup slowest;
    lookup_init(&threads, g_free);
    lookup_init(&slowest, g_free);
    digester->digest->seconds =
        fmax(digester->digest->seconds, sum_threads(digester, values, &threads));
    uint64_t key;
    const struct own_time *own;
    LOOKUP_EACH (&threads, key, own) {
        bool is_new = !lookup_get(&slowest, key >> 32);
        struct own_time *kept = lookup_make(&slowest, key >> 32, sizeof *kept);
        /* At a barrier the slowest thread is the one that spends least. */
        bool can_wait = digest_function(digester->digest, key >> 32)->can_wait;
        *kept = is_new || (own->all > kept->all) != can_wait ? *own : *kept;
    }
    LOOKUP_EACH (&slowest, key, own) {
        struct figures *figures = &digest_function(digester->digest, key)->figures;
        figures->mean += own->all;
        figures->least = fmin(figures->least, own->all);
        figures->busy_mean += fmax(own->busy, 0);
        figures->busiest_rank = own->busy > figures->busy_most ? rank : figures->busiest_rank;
        figures->busy_most = fmax(figures->busy_most, own->busy);
        digester->ranks[key]++;
    }
    lookup_deinit(&threads);
    lookup_deinit(&slowest);
}

static void finish_figures(const struct digester *digester)
{
    const struct analysis *analysis = digester->analysis;
    uint32_t ranks = run_recorded_ranks(analysis->run);
    const uint32_t *own_ranks = digester->ranks;
    FOR_EACH_IN (struct digest_function, function, digester->digest->functions) {
        struct figures *figures = &function->figures;
        figures->mean /= ranks;
        figures->busy_mean /= ranks;
        figures->least = *own_ranks++ < ranks ? 0 : figures->least;
        if (function->can_wait && !analysis_knows_all_waits(analysis))
            figures->busy_mean = figures->busy_most = figures->least;
    }
}

static void offer_caller(struct digest_function *function, struct digest_caller caller)
{
    for (struct digest_caller *kept = function->callers; kept < function->callers + DIGEST_CALLERS;
         kept++)
        if (caller.share > kept->share ||
            (caller.share == kept->share && caller.function < kept->function)) {
            struct digest_caller lesser = *kept;
            *kept = caller;
            caller = lesser;
        }
}

static void find_callers(struct digester *digester)
{
    struct lookup pairs;
    lookup_init(&pairs, g_free);
    FOR_EACH (const struct node, node, digester->analysis->run->tree.nodes)
        if (node->depth > 1 && !node_is_within(node, TRAITS_STARTUP | TRAIT_ON_GPU) &&
            node->region != node->parent->region) {
            uint64_t key = pair_key(place_of(digester, node->region),
                                    place_of(digester, node->parent->region));
            *(double *)lookup_make(&pairs, key, sizeof(double)) +=
                digester->by_node[node->id] + 1e-12;
        }
    uint64_t key;
    const double *seconds;
    LOOKUP_EACH (&pairs, key, seconds)
        offer_caller(digest_function(digester->digest, key >> 32),
                     (struct digest_caller){(uint32_t)key, *seconds});
    lookup_deinit(&pairs);
    FOR_EACH_IN (struct digest_function, function, digester->digest->functions) {
        double sum = 1e-300;
        for (int index = 0; index < DIGEST_CALLERS; index++)
            sum += function->callers[index].share;
        for (int index = 0; index < DIGEST_CALLERS; index++)
            function->callers[index].share /= sum;
    }
}

static void note_steps(const struct steps *steps, struct digest *digest)
{
    digest->steps = steps_within(steps, steps->first_block, steps->end_block);
    /* The first step may be slow. */
    size_t first = steps->first_block + 1;
    size_t count = steps->end_block - MIN(first, steps->end_block);
    digest->segment_count = count + 1 < LEAST_STEPS ? 0 : MIN(count, DIGEST_SEGMENTS);
    for (unsigned part = 0; part < digest->segment_count; part++) {
        size_t length = count / digest->segment_count;
        const int64_t *front = steps->fronts + first + part * length;
        digest->segments[part] = to_seconds(MAX(front[length] - front[0], 1));
    }
}

static void note_cores(const struct run *run, struct digest *digest)
{
    double sum = 0;
    double count = 0;
    double asleep = 0;
    FOR_EACH_ROW (const struct core_time, time, run->core_times.threads) {
        sum += time->loop_seconds;
        count += time->loop_seconds > 0;
        asleep +=
            time->thread ? 0 : fmax(time->seconds - time->cpu_seconds - time->ready_seconds, 0);
    }
    digest->loop_seconds = count ? sum / count : NAN;
    digest->awake_share = fmax(1 - asleep / digest->useful_seconds, 0);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *hosts_text(const struct run *run)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (char, name, run->hosts)
        g_ptr_array_add(names, name);
    g_ptr_array_sort(names, compare_texts);
    GString *text = g_string_new(names->len ? "" : "not known");
    for (unsigned index = 0; index < MIN(names->len, MOST_NAMED_HOSTS); index++)
        g_string_append_printf(text, "%s%s", index ? ", " : "", (char *)names->pdata[index]);
    if (names->len > MOST_NAMED_HOSTS)
        g_string_append_printf(text, " and %u more, up to %s", names->len - MOST_NAMED_HOSTS,
                               (char *)names->pdata[names->len - 1]);
    return g_string_free(text, false);
}

static char *recording_text(const struct run *run)
{
    if (run->is_cube)
        return g_strdup("a Cube profile");
    if (!run->is_ours)
        return g_strdup("another tool's trace");
    GString *text = g_string_new(run->trace ? "a trace" : "a profile");
    g_string_append(text, run->has_hooks ? " with hooks" : " without hooks");
    if (run->sample_hz)
        g_string_append_printf(text, ", sampled at %u Hz", run->sample_hz);
    if (run->gaps.excluded_calls->len)
        g_string_append(text, ", with MPI calls filtered");
    if (run_lacks_ranks(run))
        g_string_append_printf(text, ", of %u ranks only", run_recorded_ranks(run));
    if (run->is_windowed)
        g_string_append(text, ", with pauses");
    return g_string_free(text, false);
}

static void note_conditions(const struct run *run, char **conditions)
{
    uint32_t threads = 1;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        threads = MAX(threads, rank->has_teams ? rank->thread_count : 1);
    const char *arguments = strchr(run->command, ' ');
    /* A trace that names no program gets its folder's name. */
    conditions[CONDITION_PROGRAM] = bounded(*run->command ? run->program : "");
    conditions[CONDITION_ARGUMENTS] = bounded(arguments ? arguments + 1 : "");
    conditions[CONDITION_THREADS] = g_strdup_printf("%u", threads);
    conditions[CONDITION_HOSTS] = hosts_text(run);
    conditions[CONDITION_RECORDING] = recording_text(run);
    g_autofree char *window = run_window_text(run);
    conditions[CONDITION_WINDOW] = bounded(window);
}

struct digest *digest_of(const struct analysis *analysis, const char *source)
{
    const struct run *run = analysis->run;
    struct digest *digest = digest_create(source);
    g_autofree uint32_t *places = g_new0(uint32_t, run->tree.regions->len);
    g_autofree uint32_t *ranks = g_new0(uint32_t, run->tree.regions->len);
    g_autofree double *by_node = g_new0(double, run->tree.nodes->len);
    struct digester digester = {analysis, digest, places, ranks, by_node};
    FOR_EACH_PAGE (page, analysis->values)
        add_rank(&digester, page.key, page.rows);
    find_callers(&digester);
    FOR_EACH_IN (const struct throttled, throttled, run->throttled)
        place_of(&digester, throttled->region);
    finish_figures(&digester);
    note_conditions(run, digest->conditions);
    digest->ranks = run->rank_count;
    for (uint32_t rank = 0; rank < run->rank_count; rank++)
        digest->useful_seconds += analysis->breakdown.useful_seconds[rank];
    digest->has_critical_path = causes_of(&analysis->results) && analysis_knows_all_waits(analysis);
    note_cores(run, digest);
    digest->energy = energy_use_of(analysis);
    digest->has_estimates = run->has_estimates;
    digest->efficiency = analysis->breakdown.efficiency;
    const struct steps *steps = steps_of(&analysis->results);
    if (steps && steps->marker)
        note_steps(steps, digest);
    return digest;
}
