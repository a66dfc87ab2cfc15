#include "analyzer/analysis/table.h"

#include "analyzer/passes/causes.h"
#include "analyzer/passes/waits.h"
#include "analyzer/timeline/drawing.h"
#include "analyzer/timeline/excerpt.h"

const struct pass pass_table[] = {
    {
        .function = measure_waits,
        .parts = GRAPH_WAITS,
        .read_once = GRAPH_WAITS,
    },
    {
        .function = find_causes,
        .parts = GRAPH_STRETCHES | GRAPH_SYNCHRONISATIONS,
        .read_once = GRAPH_SYNCHRONISATIONS,
        .earlier = {measure_waits},
    },
    {
        .function = draw_timeline,
        .parts = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .read_once = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .earlier = {measure_waits, find_causes},
    },
    {
        .function = walk_excerpt,
        .parts = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .read_once = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .takes_window = true,
    },
    {0},
};
