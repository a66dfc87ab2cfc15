#include "analyzer/replay/whatif.h"

#include <math.h>

#include "analyzer/shuffle/cluster.h"

static void make_plan(struct plan *plan, const struct run *run, const struct question *question)
{
    size_t region_count = run->tree.regions->len;
    plan->is_inclusive = question->is_inclusive;
    plan->latency_ns = question->latency_ns;
    plan->kept_shares = g_memdup2(question->kept_shares, region_count * sizeof(double));
    FOR_EACH (const struct program, program, run->programs.list)
        for (uint32_t region = 0; region < region_count; region++)
            if (question->is_balanced[region])
                plan_add_subject(
                    plan, (struct subject){program->id, region, NO_ID, .may_be_balanced = true});
}

struct pass_result answer_whatif(const struct pass_input *input)
{
    struct prediction *prediction = g_new(struct prediction, 1);
    *prediction = (struct prediction){replay_obstacle(input->analysis), NAN, NAN};
    struct pass_result result = {.data = prediction, .destroy = g_free};
    if (prediction->obstacle == OBSTACLE_RANKS)
        return result;
    __attribute__((cleanup(plan_deinit))) struct plan plan;
    plan_init(&plan);
    make_plan(&plan, input->run, input->options);
    g_autoptr(Replay) replay = replay_create(input, &plan);
    __attribute__((cleanup(scenario_deinit))) struct scenario scenario;
    scenario_init(&scenario, &plan);
    for (size_t load = 0; load < plan_load_count(&plan); load++)
        scenario.effects[load].is_balanced = true;
    replay_run(replay, &scenario, cluster_self() == 0);
    prediction->measured_seconds = replay->measured_seconds;
    prediction->predicted_seconds = scenario.seconds;
    return result;
}
