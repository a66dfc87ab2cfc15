#include "analyzer/pipeline/table.h"

#include "analyzer/fixes/fixes.h"
#include "analyzer/passes/causes.h"
#include "analyzer/passes/gpus.h"
#include "analyzer/passes/waits.h"
#include "analyzer/replay/whatif.h"
#include "analyzer/steps/history.h"
#include "analyzer/steps/windows.h"
#include "analyzer/timeline/atlas.h"
#include "analyzer/timeline/excerpt.h"

const struct pass pass_table[] = {
    {
        .function = measure_waits,
        .purpose = FOR_METRICS,
        .parts = GRAPH_WAITS,
        .read_once = GRAPH_WAITS,
    },
    {
        .function = find_steps,
        .purpose = FOR_STEPS,
        .parts = GRAPH_STRETCHES | GRAPH_VISITS,
        .earlier = {measure_waits},
    },
    {
        .function = find_windows,
        .purpose = FOR_WINDOWS,
    },
    {
        .function = find_causes,
        .purpose = FOR_CAUSES,
        .parts = GRAPH_STRETCHES | GRAPH_SYNCHRONISATIONS,
        .read_once = GRAPH_SYNCHRONISATIONS,
        .earlier = {measure_waits},
    },
    {
        .function = measure_gpus,
        .purpose = FOR_CAUSES,
        .parts = GRAPH_STRETCHES,
    },
    {
        .function = build_atlas,
        .purpose = FOR_TIMELINE,
        .parts = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .read_once = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .earlier = {measure_waits, find_causes},
    },
    {
        .function = walk_excerpt,
        .purpose = FOR_EXCERPT,
        .parts = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .read_once = GRAPH_STRETCHES | GRAPH_MESSAGES,
        .takes_window = true,
    },
    {
        .function = try_fixes,
        .purpose = FOR_GAINS,
        .parts = REPLAY_PARTS,
        .reads_analysis = true,
    },
    {
        .function = trace_history,
        .purpose = FOR_GAINS,
        .parts = GRAPH_STRETCHES,
        .earlier = {find_steps, try_fixes},
        .reads_analysis = true,
    },
    {
        .function = answer_whatif,
        .purpose = FOR_WHATIF,
        .parts = REPLAY_PARTS,
        .reads_analysis = true,
    },
    {0},
};
