#include "analyzer/commands/selecting.h"

#include "analyzer/explain/words.h"
#include "analyzer/read/restriction.h"
#include "analyzer/steps/windows.h"

static bool check_steps(const struct invocation *invocation, const struct steps *steps,
                        GError **error)
{
    uint64_t count = steps->loop.step_count;
    if (!count)
        return fail(error,
                    "no main loop was found in %s; mark its steps with a region named `step`, or "
                    "use --from and --to",
                    invocation->path);
    return invocation->selection.first_step < count ||
           usage_error(error, "the run has %s, from 0 to %" G_GUINT64_FORMAT,
                       count_of(count, "step").text, count - 1);
}

static GArray *scout(struct invocation *invocation, struct time_span *aligned, GError **error)
{
    struct selection *selection = &invocation->selection;
    g_autoptr(Experiment) experiment = experiment_create();
    struct analysis_request request = {FOR_WINDOWS | (selection->has_steps ? FOR_STEPS : 0),
                                       WHOLE_RUN, selection,
                                       .repairs_clocks = invocation->request.repairs_clocks};
    g_autoptr(Analysis) analysis = invocation_open_as(invocation, experiment, error)
                                       ? analyse(experiment, pass_table, &request, error)
                                       : NULL;
    const struct steps *steps = analysis ? steps_of(&analysis->results) : NULL;
    if (!analysis || (steps && !check_steps(invocation, steps, error)))
        return NULL;
    if (steps)
        selection->last_step = MIN(selection->last_step, steps->loop.step_count - 1);
    const struct windows *windows = results_data(&analysis->results, find_windows);
    *aligned = windows->aligned;
    return g_array_ref(windows->ranks);
}

GArray *selection_find_windows(struct invocation *invocation, struct time_span *aligned,
                               GError **error)
{
    const struct trace *trace = invocation->experiment->run->trace;
    if (!trace) {
        fail(error, "%s has no trace, and a profile has no times; run with WAITLINE_MODE=trace",
             invocation->path);
        return NULL;
    }
    struct clocks *clocks = clocks_create(trace);
    bool has_one_clock = clocks->count <= 1 || !invocation->request.repairs_clocks;
    clocks_destroy(clocks);
    if (invocation->selection.has_steps || !has_one_clock)
        return scout(invocation, aligned, error);
    *aligned = invocation->selection.times;
    GArray *windows = LIST_OF(rank_window);
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        g_array_append_vals(windows, &(struct rank_window){rank, *aligned}, 1);
    return windows;
}

bool invocation_select(struct invocation *invocation, GError **error)
{
    if (!selection_is_part(&invocation->selection))
        return true;
    g_autoptr(GArray) windows = selection_find_windows(invocation, &(struct time_span){0}, error);
    if (windows)
        restriction_begin(invocation->experiment->run, windows, &invocation->selection,
                          invocation->experiment->summaries != NULL);
    return windows != NULL;
}
