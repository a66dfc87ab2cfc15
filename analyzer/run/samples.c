#include "analyzer/run/samples.h"

#include "runtime/support/lookup.h"

static int compare_lines(const void *left, const void *right)
{
    const struct sampled_line *first = left;
    const struct sampled_line *second = right;
    return first->file != second->file       ? strcmp(first->file, second->file)
           : first->line != second->line     ? COMPARE(first->line, second->line)
           : first->holder != second->holder ? COMPARE(first->holder, second->holder)
                                             : strcmp(first->callee ? first->callee->name : "",
                                                      second->callee ? second->callee->name : "");
}

struct samples *samples_create(void)
{
    struct samples *samples = g_new0(struct samples, 1);
    calltree_init(&samples->tree);
    samples->values = values_create();
    samples->lines = ledger_create(sizeof(struct sampled_line), compare_lines);
    samples->places = LIST_OF(sampled_line);
    samples->functions = g_array_new(false, true, sizeof(struct sampled_function));
    return samples;
}

void samples_destroy(struct samples *samples)
{
    calltree_deinit(&samples->tree);
    ledger_destroy(samples->values);
    ledger_destroy(samples->lines);
    g_array_unref(samples->places);
    g_array_unref(samples->functions);
    g_free(samples);
}

struct sampled_function *samples_function_to_fill(struct samples *samples,
                                                  const struct region *region)
{
    if (region->id >= samples->functions->len)
        g_array_set_size(samples->functions, samples->tree.regions->len);
    return &g_array_index(samples->functions, struct sampled_function, region->id);
}

void samples_add_line(struct samples *samples, struct sampled_line line)
{
    ledger_add(samples->lines, pair_key(line.region, line.rank), &line);
}

/* The lines are those of one function on one rank. Returns their time. */
static double add_joined(struct samples *samples, const GArray *lines)
{
    struct sampled_line joined = g_array_index(lines, struct sampled_line, 0);
    joined.seconds = 0;
    double seconds = 0;
    FOR_EACH_IN (const struct sampled_line, line, lines) {
        if (compare_lines(&joined, line) == 0) {
            joined.seconds += line->seconds;
        } else {
            samples_add_line(samples, joined);
            joined = *line;
        }
        seconds += line->seconds;
    }
    samples_add_line(samples, joined);
    return seconds;
}

static void count_ranks(struct samples *samples, const struct programs *programs,
                        uint32_t rank_count)
{
    g_autofree const struct program **by_rank = g_new0(const struct program *, rank_count);
    FOR_EACH (const struct program, program, programs->list)
        FOR_EACH_IN (const uint32_t, rank, program->ranks)
            by_rank[*rank] = program;
    g_autofree uint32_t *counted_until = g_new0(uint32_t, programs->list->len); /* a region */
    FOR_EACH_ROW (const struct sampled_line, line, samples->lines) {
        const struct program *program = by_rank[line->rank];
        if (!program || counted_until[program->id] > line->region)
            continue;
        counted_until[program->id] = line->region + 1;
        g_array_index(samples->functions, struct sampled_function, line->region).time.ranks +=
            program->ranks->len;
    }
}

static void sum_places(struct samples *samples)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_ROW (const struct sampled_line, line, samples->lines) {
        void *key =
            GSIZE_TO_POINTER(mix_key(mix_key((uintptr_t)line->file, (uintptr_t)line->callee),
                                     pair_key(line->holder, line->line)));
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number)
            g_array_index(samples->places, struct sampled_line, number - 1).seconds +=
                line->seconds;
        else
            g_hash_table_insert(
                numbers, key, GUINT_TO_POINTER(g_array_append_vals(samples->places, line, 1)->len));
    }
    g_array_sort(samples->places, compare_lines);
}

void samples_finish(struct samples *samples, const struct programs *programs, uint32_t rank_count)
{
    g_array_set_size(samples->functions, samples->tree.regions->len);
    g_autoptr(Ledger) unjoined = samples->lines;
    samples->lines = ledger_create(sizeof(struct sampled_line), NULL);
    FOR_EACH_PAGE (page, unjoined) {
        const struct sampled_line *first = &g_array_index(page.rows, struct sampled_line, 0);
        double seconds = add_joined(samples, page.rows);
        struct sampled_function *function =
            &g_array_index(samples->functions, struct sampled_function, first->region);
        spread_add(&function->time, seconds, first->rank);
        function->seconds += seconds;
    }
    count_ranks(samples, programs, rank_count);
    sum_places(samples);
    FOR_EACH_IN (struct sampled_function, function, samples->functions)
        spread_finish(&function->time);
}

const struct sampled_function *samples_find_function(const struct samples *samples,
                                                     const struct region *region)
{
    const struct region *own = g_hash_table_lookup(samples->tree.regions_by_key, region);
    return own ? samples_function(samples, own) : NULL;
}
