#include "analyzer/present/explorer_steps.h"

#include <math.h>

#include "analyzer/steps/steps.h"

enum { MOST_COLUMNS = 400, MOST_ROWS = 48 };

struct chart {
    const struct run *run;
    const struct steps *steps;
    size_t width; /* the blocks in a column */
    size_t column_count;
};

/* Of some ranks in some steps. Work is all that is no waiting. */
struct cell {
    double steps;
    double work_ns;
    double waiting_ns;
    double longest_ns; /* of work, a step */
    uint32_t longest_rank;
};

static size_t first_of(const struct chart *chart, size_t column)
{
    return MIN(chart->steps->first_block + column * chart->width, chart->steps->end_block);
}

static json_t *rounded(double ns)
{
    return json_integer(llround(ns));
}

static json_t *column_json(const struct chart *chart, size_t column)
{
    size_t first = first_of(chart, column);
    size_t end = first_of(chart, column + 1);
    double count = (double)steps_within(chart->steps, first, end) * run_recorded_ranks(chart->run);
    json_t *shares = json_array();
    for (int share = 0; share < SHARE_COUNT; share++) {
        double ns = 0;
        for (size_t block = first; block < end; block++)
            ns += (double)chart->steps->blocks[block].shares_ns[share];
        json_array_append_new(shares, rounded(ns / count));
    }
    const struct steps *steps = chart->steps;
    const struct step_row *longest = &steps->longest[first];
    for (size_t block = first; block < end; block++)
        longest = steps->longest[block].ns > longest->ns ? &steps->longest[block] : longest;
    return json_pack("{s[o o I I] so s[o i I I]}", "all", json_count(steps_first_of(steps, first)),
                     json_count(steps_first_of(steps, end) - 1), (json_int_t)steps->fronts[first],
                     (json_int_t)steps->fronts[end], "shares", shares, "longest",
                     json_count(longest->step), longest->rank,
                     (json_int_t)MAX(longest->begin_ns, 0), (json_int_t)longest->ns);
}

static void add_rank(const struct chart *chart, uint32_t rank, struct cell *cells)
{
    const struct steps *steps = chart->steps;
    g_autofree int64_t *edges = steps_read_edges(steps, rank);
    g_autofree int64_t *waits = steps_read_waits(steps, rank);
    for (size_t block = steps->first_block; block < steps->end_block; block++) {
        struct cell *cell = &cells[(block - steps->first_block) / chart->width];
        double count = (double)steps_within(steps, block, block + 1);
        double work_ns = (double)(edges[block + 1] - edges[block] - waits[block]);
        cell->steps += count;
        cell->work_ns += work_ns;
        cell->waiting_ns += (double)waits[block];
        if (work_ns / count > cell->longest_ns) {
            cell->longest_ns = work_ns / count;
            cell->longest_rank = rank;
        }
    }
}

static json_t *row_json(const struct chart *chart, const uint32_t *ranks, size_t count)
{
    g_autofree struct cell *cells = g_new0(struct cell, chart->column_count);
    for (size_t index = 0; index < count; index++)
        add_rank(chart, ranks[index], cells);
    json_t *list = json_array();
    for (const struct cell *cell = cells; cell < cells + chart->column_count; cell++)
        json_array_append_new(list, json_pack("[o o o i]", rounded(cell->work_ns / cell->steps),
                                              rounded(cell->waiting_ns / cell->steps),
                                              rounded(cell->longest_ns), cell->longest_rank));
    return json_pack("{s[i i] so}", "ranks", ranks[0], ranks[count - 1], "cells", list);
}

json_t *explorer_steps_json(const struct analysis *analysis)
{
    const struct steps *steps = steps_of(&analysis->results);
    size_t blocks = steps ? steps->end_block - steps->first_block : 0;
    if (!blocks || !steps->marker)
        return json_null();
    size_t width = (blocks + MOST_COLUMNS - 1) / MOST_COLUMNS;
    struct chart chart = {analysis->run, steps, width, (blocks + width - 1) / width};
    json_t *columns = json_array();
    for (size_t column = 0; column < chart.column_count; column++)
        json_array_append_new(columns, column_json(&chart, column));
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks)
        if (rank->is_recorded)
            g_array_append_val(ranks, rank->rank);
    unsigned height = (ranks->len + MOST_ROWS - 1) / MOST_ROWS;
    json_t *rows = json_array();
    for (unsigned first = 0; first < ranks->len; first += height)
        json_array_append_new(rows, row_json(&chart, &g_array_index(ranks, uint32_t, first),
                                             MIN(height, ranks->len - first)));
    return json_pack("{so so}", "columns", columns, "rows", rows);
}
