#include "analyzer/measure/estimates.h"

#include "analyzer/model/samples.h"
#include "analyzer/model/score.h"
#include "mpi_functions.h"
#include "runtime/format/events.h"

enum {
    USABLE_CHUNK_BYTES = (CHUNK_WORDS - EVENT_MAX_WORDS) * sizeof(uint32_t),
    OTF2_BYTES_PER_THREAD = 96, /* a file's header and end, and the program's begin and end */
};

/* For what differs from run to run: gaps in time, polls, and the moment of throttling. */
static const double MARGIN = 1.04;

static const double PROPOSED_BUFFER_SHARE = 0.01;
static const double PROPOSED_SECONDS_PER_VISIT = 1e-6;
static const double KEPT_SAMPLE_SHARE = 0.01;

static int compare_uses(const void *left, const void *right)
{
    const struct region_use *first = left;
    const struct region_use *second = right;
    return first->rank != second->rank ? COMPARE(first->rank, second->rank)
                                       : COMPARE(first->region, second->region);
}

static int compare_rows(const void *left, const void *right)
{
    const struct score_row *first = left;
    const struct score_row *second = right;
    return first->max_buffer_bytes != second->max_buffer_bytes
               ? COMPARE(second->max_buffer_bytes, first->max_buffer_bytes)
               : strcmp(first->region->name, second->region->name);
}

/* As in the runtime, no filter takes these out. */
static bool is_kept_always(const struct region *region)
{
    static const char *const kept_calls[] = {
#define X(name, role, is_kept, is_internal) is_kept ? "MPI_" #name : "",
        MPI_FUNCTIONS(X)
#undef X
            NULL};
    return region->type == TYPE_MPI ? g_strv_contains(kept_calls, region->name)
                                    : region->type != TYPE_USER || region->traits & TRAIT_CALLER;
}

static struct score_row *classify(const struct calltree *tree, struct filter *filter)
{
    static const enum score_class classes[] = {[TYPE_USER] = SCORE_USR,
                                               [TYPE_MPI] = SCORE_MPI,
                                               [TYPE_OMP] = SCORE_OMP,
                                               [TYPE_IO] = SCORE_IO,
                                               [TYPE_TOOL] = SCORE_ALL};
    struct score_row *rows = g_new0(struct score_row, tree->regions->len);
    FOR_EACH (const struct region, region, tree->regions) {
        struct filter_subject subject = {region->name, region->linkage, region->file,
                                         region->type == TYPE_MPI};
        rows[region->id] = (struct score_row){region, classes[region->type],
                                              filter && filter_excludes(filter, &subject) &&
                                                  !is_kept_always(region)};
    }
    FOR_EACH (const struct node, node, tree->nodes)
        if (node->region->type == TYPE_MPI || node->region->type == TYPE_OMP)
            for (const struct node *above = node->parent; above; above = above->parent)
                if (above->region->type == TYPE_USER)
                    rows[above->region->id].class = SCORE_COM;
    return rows;
}

/* Returns the first use of the next rank. */
static const struct region_use *add_rank(struct estimates *estimates, struct score_row *rows,
                                         const struct region_use *use, const struct region_use *end,
                                         const struct analysis *analysis)
{
    uint32_t rank = use->rank;
    uint64_t class_bytes[SCORE_CLASSES] = {0};
    uint64_t region_bytes = 0;
    uint64_t otf2_bytes = 0;
    for (; use < end && use->rank == rank; use++) {
        struct score_row *row = &rows[use->region];
        if (row->class == SCORE_ALL)
            continue;
        region_bytes += use->buffer_bytes;
        row->max_buffer_bytes = MAX(row->max_buffer_bytes, region_bytes);
        row->visits += use->visits;
        row->seconds += use->seconds;
        estimates->seconds += use->seconds;
        if (use + 1 == end || compare_uses(use, use + 1) != 0)
            region_bytes = 0;
        otf2_bytes += row->is_excluded ? 0 : use->otf2_bytes;
        enum score_class classes[] = {row->is_excluded ? SCORE_FLT : row->class, SCORE_ALL};
        for (size_t index = 0; index < (row->is_excluded ? 1u : 2u); index++) {
            class_bytes[classes[index]] += use->buffer_bytes;
            estimates->classes[classes[index]].visits += use->visits;
            estimates->classes[classes[index]].seconds += use->seconds;
        }
    }
    for (int class = 0; class < SCORE_CLASSES; class ++)
        estimates->classes[class].max_buffer_bytes =
            MAX(estimates->classes[class].max_buffer_bytes, class_bytes[class]);
    uint64_t threads = analysis_rank(analysis, rank)->thread_count;
    uint64_t chunks =
        (uint64_t)((double)class_bytes[SCORE_ALL] * MARGIN) / USABLE_CHUNK_BYTES + threads + 1;
    estimates->memory_bytes = MAX(estimates->memory_bytes, chunks * CHUNK_BYTES);
    estimates->trace_bytes +=
        (uint64_t)((double)otf2_bytes * MARGIN) + threads * OTF2_BYTES_PER_THREAD;
    return use;
}

struct estimates *estimates_create(const struct analysis *analysis, struct filter *filter)
{
    struct estimates *estimates = g_new0(struct estimates, 1);
    estimates->has_filter = filter != NULL;
    estimates->memory_bytes = CHUNK_BYTES;
    for (int class = 0; class < SCORE_CLASSES; class ++)
        estimates->classes[class] =
            (struct score_row){.class = class, .is_excluded = class == SCORE_FLT};
    g_autofree struct score_row *rows = classify(&analysis->tree, filter);
    GArray *uses = analysis->score->uses;
    g_array_sort(uses, compare_uses);
    const struct region_use *use = (const struct region_use *)uses->data;
    for (const struct region_use *end = use ? use + uses->len : NULL; use != end;)
        use = add_rank(estimates, rows, use, end, analysis);
    estimates->max_buffer_bytes = estimates->classes[SCORE_ALL].max_buffer_bytes;
    estimates->regions = g_array_new(false, false, sizeof *rows);
    for (unsigned id = 0; id < analysis->tree.regions->len; id++)
        if (rows[id].visits)
            g_array_append_val(estimates->regions, rows[id]);
    g_array_sort(estimates->regions, compare_rows);
    return estimates;
}

void estimates_destroy(struct estimates *estimates)
{
    g_array_unref(estimates->regions);
    g_free(estimates);
}

static void add_rule(GString *text, const char *verb, const struct region *region,
                     const char *reason)
{
    g_autofree char *name = g_strdelimit(g_strdup(region->name), "\r\n", ' ');
    g_autofree char *word = filter_escape(*region->linkage ? region->linkage : region->name);
    g_string_append_printf(text, "  # %s: %s\n  %s%s %s\n", name, reason, verb,
                           *region->linkage ? " MANGLED" : "", word);
}

static bool is_tiny_and_frequent(const struct score_row *row, const struct estimates *estimates)
{
    return row->class == SCORE_USR && !is_kept_always(row->region) &&
           (double)row->max_buffer_bytes >=
               PROPOSED_BUFFER_SHARE * (double)estimates->max_buffer_bytes &&
           row->seconds <= PROPOSED_SECONDS_PER_VISIT * (double)row->visits;
}

static unsigned propose_exclusions(GString *text, const struct estimates *estimates)
{
    /* Static functions may share a name, and a rule cannot tell them apart. */
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (const struct score_row, row, estimates->regions)
        if (!is_tiny_and_frequent(row, estimates))
            g_hash_table_add(taken, row->region->name);
    unsigned count = 0;
    FOR_EACH_IN (const struct score_row, row, estimates->regions) {
        if (!g_hash_table_add(taken, row->region->name))
            continue;
        g_autofree char *reason =
            g_strdup_printf("%" G_GUINT64_FORMAT " visits of %.2f us", row->visits,
                            1e6 * row->seconds / (double)row->visits);
        add_rule(text, "EXCLUDE", row->region, reason);
        count++;
    }
    return count;
}

/* Keeps the functions with much time in or below them, and those that call MPI. */
static unsigned propose_inclusions(GString *text, const struct samples *samples)
{
    const struct calltree *tree = &samples->tree;
    g_autofree double *below = g_new0(double, tree->nodes->len);
    g_autofree double *shares = g_new0(double, tree->regions->len);
    FOR_EACH_IN (const struct value, value, samples->values)
        below[value->node] += value->amount;
    g_autofree bool *calls_mpi = g_new0(bool, tree->regions->len);
    for (uint32_t id = tree->nodes->len; id-- > 1;) {
        const struct node *node = calltree_node(tree, id);
        below[node->parent->id] += below[id];
        shares[node->region->id] += below[id] / samples->seconds;
        calls_mpi[node->parent->region->id] |=
            node->region->type == TYPE_MPI || calls_mpi[node->region->id];
    }
    g_string_append(text, "  EXCLUDE *\n");
    unsigned count = 0;
    FOR_EACH (const struct region, region, tree->regions) {
        /* What the compiler inlined is too small to be worth its hooks. */
        if (region->type != TYPE_USER || !*region->linkage || region->traits & TRAIT_INLINED ||
            (shares[region->id] < KEPT_SAMPLE_SHARE && !calls_mpi[region->id]))
            continue;
        g_autofree char *reason = g_strdup_printf("%.1f%% of the time, with what it calls",
                                                  100 * MIN(shares[region->id], 1));
        add_rule(text, "INCLUDE", region, reason);
        count++;
    }
    return count;
}

GString *propose_filter(const struct analysis *analysis, const struct estimates *estimates,
                        unsigned *count)
{
    bool is_sampled = analysis_prefers_samples(analysis);
    GString *text =
        g_string_new(is_sampled ? "# Keeps only the functions that mattered in a sampled run.\n"
                                : "# Leaves out the functions that are tiny and frequent.\n");
    g_string_append(text, "SCOREP_REGION_NAMES_BEGIN\n");
    *count = is_sampled ? propose_inclusions(text, analysis->samples)
                        : propose_exclusions(text, estimates);
    return g_string_append(text, "SCOREP_REGION_NAMES_END\n");
}
