#include "analyzer/measure/measuring.h"
#include "analyzer/model/steps.h"
#include "analyzer/model/timeline.h"

static void draw_stretch(const struct measuring_job *job, uint32_t location,
                         const struct stretch_letter *stretch)
{
    const struct timeline *timeline = job->timeline;
    if (!timeline || timeline->row_of[location] == NO_ID)
        return;
    GArray *drawn =
        g_array_index(timeline->rows, struct timeline_row, timeline->row_of[location]).critical;
    struct segment segment = {.start = clocks_aligned(job->clocks, location, stretch->letter.order),
                              .end = clocks_aligned(job->clocks, location, stretch->end)};
    struct segment *last =
        drawn->len ? &g_array_index(drawn, struct segment, drawn->len - 1) : NULL;
    if (last && segment.start - last->end < timeline->resolution_ns)
        last->end = segment.end;
    else
        g_array_append_val(drawn, segment);
}

static void charge_location(const struct measuring_job *job, struct inbox *stretches,
                            struct inbox *packs)
{
    uint32_t index = stretches->letter->group;
    const struct location *location = trace_location(job->trace, index);
    g_autofree int64_t *sums = g_new0(int64_t, job->analysis->tree.nodes->len);
    struct step_reader steps = {packs, index};
    for (; inbox_is_in(stretches, index); inbox_advance(stretches)) {
        const struct stretch_letter *stretch = (const void *)stretches->letter;
        draw_stretch(job, index, stretch);
        do
            sums[steps.node] +=
                MAX(MIN(steps.end, stretch->end) - MAX(steps.start, stretch->letter.order), 0);
        while (steps.end < stretch->end && steps_next(&steps));
    }
    bool has_outside = run_works_outside_regions(&job->analysis->run);
    for (uint32_t node = has_outside ? ROOT_NODE : ROOT_NODE + 1;
         node < job->analysis->tree.nodes->len; node++)
        analysis_add_value(job->analysis,
                           (struct value){node, location->rank, location->thread,
                                          METRIC_CRITICAL_PATH, to_seconds(sums[node])});
}

void charge_stretches(uint32_t rank, void *data)
{
    const struct measuring_job *job = data;
    struct inbox stretches;
    struct inbox packs;
    inbox_init(&stretches, job->office->stretches, rank, READ_LAST_TIME);
    inbox_init(&packs, job->office->steps, rank, READ_AND_KEEP);
    while (stretches.letter)
        charge_location(job, &stretches, &packs);
    inbox_deinit(&stretches);
    inbox_deinit(&packs);
}
