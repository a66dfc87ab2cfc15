#include "analyzer/steps/windows.h"

#include "analyzer/read/restriction.h"

static void windows_destroy(void *data)
{
    struct windows *windows = data;
    g_array_unref(windows->ranks);
    g_free(windows);
}

static struct time_span convert(const struct pass_input *input, uint32_t rank,
                                struct time_span span,
                                int64_t (*conversion)(const struct clocks *, uint32_t, int64_t))
{
    uint32_t location = input->run->trace->first_locations[rank];
    const struct clocks *clocks = input->graph->clocks;
    return (struct time_span){
        span.from == INT64_MIN ? INT64_MIN : conversion(clocks, location, span.from),
        span.until == INT64_MAX ? INT64_MAX : conversion(clocks, location, span.until)};
}

struct pass_result find_windows(const struct pass_input *input)
{
    const struct selection *selection = input->options;
    const struct steps *steps = steps_of(input->earlier);
    struct windows *windows = g_new(struct windows, 1);
    *windows = (struct windows){steps ? g_array_ref(steps->selected) : LIST_OF(rank_window),
                                {INT64_MAX, INT64_MIN}};
    FOR_EACH_IN (const struct rank_facts, rank, input->run->ranks)
        if (!steps && rank->last_time != NO_TIME)
            g_array_append_vals(windows->ranks, &(struct rank_window){rank->rank, ALL_TIME}, 1);
    FOR_EACH_IN (struct rank_window, window, windows->ranks) {
        window->span = span_common(
            window->span, convert(input, window->rank, selection->times, clocks_unaligned));
        windows->aligned = span_around(windows->aligned,
                                       convert(input, window->rank, window->span, clocks_aligned));
    }
    return (struct pass_result){.data = windows, .destroy = windows_destroy};
}
