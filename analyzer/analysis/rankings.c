#include "analyzer/analysis/rankings.h"

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *first = left;
    const struct ranked *second = right;
    return first->weight != second->weight ? COMPARE(second->weight, first->weight)
                                           : strcmp(first->name, second->name);
}

void rankings_sort(GArray *ranking)
{
    g_array_sort(ranking, compare_ranked);
}

GArray *rank_functions(const struct analysis *analysis)
{
    GArray *ranking = g_array_new(false, false, sizeof(struct ranked));
    FOR_EACH (const struct region, region, analysis->run->tree.regions) {
        const struct total *total = &analysis->totals->regions[region->id];
        if (total->time.max > 0 || total->sums[METRIC_VISITS] > 0)
            g_array_append_vals(ranking, &(struct ranked){region, total->time.max, region->name},
                                1);
    }
    rankings_sort(ranking);
    return ranking;
}

GArray *rank_sampled_functions(const struct samples *samples)
{
    GArray *ranking = g_array_new(false, false, sizeof(struct ranked));
    FOR_EACH (const struct region, region, samples->tree.regions)
        if (samples_function(samples, region)->time.max > 0)
            g_array_append_vals(
                ranking,
                &(struct ranked){region, samples_function(samples, region)->time.max, region->name},
                1);
    rankings_sort(ranking);
    return ranking;
}

static int compare_files(const void *left, const void *right)
{
    return COMPARE(((const struct file_total *)right)->slowest_seconds,
                   ((const struct file_total *)left)->slowest_seconds);
}

static void add_use(struct file_total *total, const struct file_use *use)
{
    double seconds = 0;
    for (int direction = 0; direction < IO_DIRECTIONS; direction++) {
        bool is_transfer = direction != IO_METADATA;
        double own = use->seconds[direction] + (is_transfer ? use->buffered_seconds[direction] : 0);
        total->sum.calls[direction] += use->calls[direction];
        total->sum.bytes[direction] += use->bytes[direction];
        total->sum.seconds[direction] += own;
        total->longest[direction] = MAX(total->longest[direction], own);
        seconds += own;
    }
    for (int class = 0; class < SIZE_CLASSES; class ++)
        total->sum.sizes[class] += use->sizes[class];
    if (!total->ranks++ || seconds > total->slowest_seconds) {
        total->slowest_seconds = seconds;
        total->slowest_rank = use->rank;
    }
}

GArray *rank_files(const struct analysis *analysis)
{
    GArray *totals = g_array_new(false, true, sizeof(struct file_total));
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (const struct file_use, use, analysis->run->files) {
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, use->path));
        if (!number) {
            g_array_append_vals(totals, &(struct file_total){.sum.path = use->path}, 1);
            g_hash_table_insert(numbers, use->path, GUINT_TO_POINTER(number = totals->len));
        }
        add_use(&g_array_index(totals, struct file_total, number - 1), use);
    }
    g_array_sort(totals, compare_files);
    return totals;
}

struct file_total all_files(const struct analysis *analysis)
{
    struct file_total all = {0};
    struct file_total of_rank = {0};
    FOR_EACH_IN (const struct file_use, use, analysis->run->files) {
        add_use(&of_rank, use);
        if (use + 1 < use_end && use[1].rank == use->rank)
            continue;
        of_rank.sum.rank = use->rank;
        add_use(&all, &of_rank.sum);
        of_rank = (struct file_total){0};
    }
    return all;
}

static int compare_seconds(const void *left, const void *right)
{
    return COMPARE(((const struct sampled_line *)right)->seconds,
                   ((const struct sampled_line *)left)->seconds);
}

static bool is_on_line(const struct sampled_line *place, const struct sampled_line *line)
{
    return place->holder == line->holder && place->file == line->file && place->line == line->line;
}

GArray *rank_lines(const struct samples *samples)
{
    GArray *lines = LIST_OF(sampled_line);
    struct sampled_line *last = NULL;
    FOR_EACH_IN (const struct sampled_line, place, samples->places) {
        if (!place->line || (place->callee && place->callee->traits & TRAITS_STARTUP))
            continue;
        if (!last || !is_on_line(place, last)) {
            g_array_append_vals(lines,
                                &(struct sampled_line){place->holder, place->line, place->file,
                                                       NO_ID, place->holder},
                                1);
            last = &g_array_index(lines, struct sampled_line, lines->len - 1);
        }
        last->seconds += place->seconds;
    }
    g_array_sort(lines, compare_seconds);
    return lines;
}

GArray *rank_callees(const struct samples *samples, const struct region *function,
                     const struct sampled_line *line)
{
    GArray *ranking = LIST_OF(ranked);
    const struct region *holder = g_hash_table_lookup(samples->tree.regions_by_key, function);
    FOR_EACH_IN (const struct sampled_line, place, samples->places) {
        if (!holder || place->holder != holder->id || !place->callee ||
            !(line ? is_on_line(place, line) : place->region == place->holder))
            continue;
        struct ranked *namesake = NULL;
        FOR_EACH_IN (struct ranked, ranked, ranking)
            namesake = g_str_equal(ranked->name, place->callee->name) ? ranked : namesake;
        if (namesake)
            namesake->weight += place->seconds;
        else
            g_array_append_vals(
                ranking, &(struct ranked){place->callee, place->seconds, place->callee->name}, 1);
    }
    rankings_sort(ranking);
    return ranking;
}

struct usage_total usage_total(const struct analysis *analysis)
{
    struct usage_total total = {0};
    g_autofree double *shares = g_new0(double, analysis->run->hosts->len + 1);
    unsigned ranks = analysis->run->usage->len;
    FOR_EACH_IN (const struct usage, usage, analysis->run->usage) {
        if (!total.largest || usage->peak_resident_bytes > total.largest->peak_resident_bytes)
            total.largest = usage;
        total.mean_bytes += usage->mean_resident_bytes / ranks;
        total.mean_peak_bytes += (double)usage->peak_resident_bytes / ranks;
        total.cpu_share += usage->cpu_seconds / MAX(usage->seconds, 1e-9) / ranks;
        shares[usage->host] +=
            (double)usage->peak_resident_bytes / (double)MAX(usage->node_bytes, 1);
        total.node_share = MAX(total.node_share, shares[usage->host]);
    }
    return total;
}
