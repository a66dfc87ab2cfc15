#include "analyzer/pipeline/schedule.h"

static bool reads(const struct pass *pass, pass_function *earlier)
{
    for (int index = 0; index < MOST_EARLIER_PASSES; index++)
        if (pass->earlier[index] == earlier)
            return true;
    return false;
}

static unsigned count_readers(const GPtrArray *schedule, pass_function *function)
{
    unsigned readers = 0;
    FOR_EACH (const struct pass, pass, schedule)
        readers += reads(pass, function);
    return readers;
}

GPtrArray *schedule_create(const struct pass *table, unsigned purposes)
{
    GPtrArray *schedule = g_ptr_array_new();
    size_t count = 0;
    while (table[count].function)
        count++;
    while (count-- > 0) {
        if (table[count].purpose & purposes || count_readers(schedule, table[count].function))
            g_ptr_array_insert(schedule, 0, (void *)&table[count]);
    }
    return schedule;
}

unsigned schedule_parts(const GPtrArray *schedule, unsigned first)
{
    unsigned parts = 0;
    for (unsigned index = first; index < schedule->len; index++)
        parts |= ((const struct pass *)schedule->pdata[index])->parts;
    return parts;
}

static struct graph view_for(const struct pass *pass, const struct graph *graph,
                             unsigned later_parts)
{
    /* Edges of all kinds lie together, so a need for any keeps them all. */
    unsigned kept_parts = later_parts & GRAPH_EDGES ? later_parts | GRAPH_EDGES : later_parts;
    struct graph view = *graph;
    view.parts = pass->parts;
    view.consumed_parts = pass->read_once & ~kept_parts;
    return view;
}

struct analysis *schedule_run(const GPtrArray *schedule, struct pass_input input)
{
    const struct graph *graph = input.graph;
    struct analysis *analysis = NULL;
    struct results results;
    results_init(&results);
    input.earlier = &results;
    for (unsigned index = 0; graph && index < schedule->len; index++) {
        const struct pass *pass = schedule->pdata[index];
        if (pass->reads_analysis && !analysis)
            input.analysis = analysis = analysis_create(input.run, graph, results);
        /* Figures for the whole run must never be shown as a window's. */
        g_assert(pass->takes_window || window_is_whole(&input.window));
        struct graph view = view_for(pass, graph, schedule_parts(schedule, index + 1));
        struct results_entry entry = {pass->function,
                                      .readers = count_readers(schedule, pass->function)};
        input.graph = &view;
        input.has_readers = entry.readers > 0;
        entry.result = pass->function(&input);
        FOR_EACH_IN (struct results_entry, earlier, results.entries)
            earlier->readers -= reads(pass, earlier->pass);
        g_array_append_val(results.entries, entry);
    }
    return analysis ? analysis : analysis_create(input.run, graph, results);
}
