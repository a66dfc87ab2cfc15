#include "analyzer/pipeline/pipeline.h"

#include "analyzer/match/matching.h"
#include "analyzer/shuffle/cluster.h"

static bool check_records(GError **error)
{
    bool is_sound = store_check(error);
    return cluster_agree(is_sound) ||
           (is_sound &&
            fail(error, "another process could not keep its records; check TMPDIR on every node"));
}

struct analysis *analyse(struct experiment *experiment, const struct pass *table,
                         const struct analysis_request *request, GError **error)
{
    g_autoptr(GPtrArray) schedule = schedule_create(table, request->purposes);
    const struct trace *trace = experiment->run->trace;
    bool is_part = selection_is_part(&experiment->run->selection);
    g_autoptr(Draft) draft =
        trace && (schedule->len || is_part)
            ? draft_create(trace, schedule_parts(schedule, 0) | (is_part ? GRAPH_STRETCHES : 0))
            : NULL;
    const struct run *run = experiment_read(experiment, draft, error);
    if (!run || (request->prepare && !request->prepare(request->context, run, error)))
        return NULL;
    g_autoptr(Graph) graph = draft ? match(run, draft, request->repairs_clocks) : NULL;
    g_clear_pointer(&draft, draft_destroy);
    g_autoptr(Analysis) analysis =
        schedule_run(schedule, (struct pass_input){run, graph, request->window, request->options,
                                                   request->purposes});
    return check_records(error) ? g_steal_pointer(&analysis) : NULL;
}
