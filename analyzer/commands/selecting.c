#include "analyzer/commands/selecting.h"

#include "analyzer/explain/words.h"
#include "analyzer/read/restriction.h"
#include "analyzer/steps/windows.h"
#include "runtime/support/quantities.h"

void selection_words_deinit(struct selection_words *words)
{
    g_free(words->from);
    g_free(words->to);
    g_free(words->steps);
}

void selection_add_options(GOptionContext *context, struct selection_words *words)
{
    const GOptionEntry entries[] = {{"from", 0, 0, G_OPTION_ARG_STRING, &words->from,
                                     "Only from this long after the run's start", "SECONDS"},
                                    {"to", 0, 0, G_OPTION_ARG_STRING, &words->to,
                                     "Only until this long after the run's start", "SECONDS"},
                                    {"steps", 0, 0, G_OPTION_ARG_STRING, &words->steps,
                                     "Only these steps of the main loop, counted from 0",
                                     "FIRST-LAST"},
                                    {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

static bool parse_time(const char *option, const char *text, int64_t *ns, GError **error)
{
    return !text || seconds_parse(text, (uint64_t *)ns) ||
           usage_error(error, "%s takes seconds, such as 2.5", option);
}

static bool parse_steps(const char *text, struct selection *selection)
{
    g_auto(GStrv) parts = g_strsplit(text, "-", 2);
    return parts[0] &&
           g_ascii_string_to_unsigned(g_strstrip(parts[0]), 10, 0, INT64_MAX,
                                      &selection->first_step, NULL) &&
           g_ascii_string_to_unsigned(g_strstrip(parts[parts[1] != NULL]), 10,
                                      selection->first_step, INT64_MAX, &selection->last_step,
                                      NULL);
}

bool selection_parse(const struct selection_words *words, struct selection *selection,
                     GError **error)
{
    *selection = (struct selection){words->from || words->to, words->steps != NULL, ALL_TIME};
    if (!parse_time("--from", words->from, &selection->times.from, error) ||
        !parse_time("--to", words->to, &selection->times.until, error))
        return false;
    if (MAX(selection->times.from, 0) >= selection->times.until)
        return usage_error(error, "--from must come before --to");
    return !words->steps || parse_steps(words->steps, selection) ||
           usage_error(error, "--steps takes a step or a range, such as 30-39");
}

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
