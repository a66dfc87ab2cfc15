#include "analyzer/replay/lanes.h"

#include <math.h>

double *lanes_add_row(struct lanes *lanes)
{
    lanes->row_count++;
    return arena_take(&lanes->arena, lanes_in(lanes->groups) * sizeof(double));
}

static void drop(struct lanes *lanes, double **row, size_t lane)
{
    *row = *row == lanes->zeros ? lanes_add_row(lanes) : *row;
    (*row)[lane] = -INFINITY;
}

static void add_scenario(struct lanes *lanes, const struct scenario *scenario, size_t lane,
                         uint32_t rank_count)
{
    for (size_t load = 0; load < lanes->load_count; load++) {
        const struct effect *effect = &scenario->effects[load];
        struct load_rows *rows = &lanes->loads[load];
        rows->kept[lane] = effect->kept_share;
        rows->changed[lane] = effect->kept_share - 1;
        rows->balanced[lane] = effect->is_balanced ? rows->kept[lane] : 0;
        for (int kind = 0; kind < LINK_KIND_COUNT; kind++)
            if (effect->dropped_links >> kind & 1)
                drop(lanes, &rows->drops[kind], lane);
    }
    if (scenario->parts_programs)
        drop(lanes, &lanes->program_drops, lane);
    for (uint32_t rank = 0; scenario->saved_shares && rank < rank_count; rank++) {
        if (scenario->saved_shares[rank] == 0)
            continue;
        if (!lanes->saved_shares[rank])
            lanes->saved_shares[rank] = lanes_add_row(lanes);
        lanes->saved_shares[rank][lane] = scenario->saved_shares[rank];
    }
}

void lanes_init(struct lanes *lanes, const struct stage *stage, const struct scenario *scenarios,
                size_t count)
{
    size_t load_count = plan_load_count(stage->plan);
    *lanes = (struct lanes){
        .groups = (count + LANE_GROUP - 1) / LANE_GROUP,
        .loads = g_new(struct load_rows, load_count + 2),
        .load_count = load_count,
        .saved_shares = g_new0(double *, stage->run->rank_count),
    };
    arena_init(&lanes->arena);
    lanes->program_drops = lanes->zeros = lanes_add_row(lanes);
    for (size_t load = 0; load < load_count + 2; load++) {
        struct load_rows *rows = &lanes->loads[load];
        *rows =
            (struct load_rows){lanes_add_row(lanes), lanes_add_row(lanes), lanes_add_row(lanes)};
        row_fill(lanes->groups, rows->kept, load != load_count);
        row_fill(lanes->groups, rows->changed, load == load_count ? -1 : 0);
        for (int kind = 0; kind < LINK_KIND_COUNT; kind++)
            rows->drops[kind] = lanes->zeros;
    }
    for (size_t lane = 0; lane < count; lane++)
        add_scenario(lanes, &scenarios[lane], lane, stage->run->rank_count);
}

void lanes_deinit(struct lanes *lanes)
{
    g_free(lanes->loads);
    g_free(lanes->saved_shares);
    arena_deinit(&lanes->arena);
}
