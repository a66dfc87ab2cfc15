#include "analyzer/match/waiting.h"

#include "analyzer/run/run.h"

struct edge *waiting_add(struct graph *graph, const struct call *call, const struct call *source,
                         enum edge_kind kind, enum metric metric)
{
    int64_t ready = graph_enter(graph, source);
    int64_t ns = MIN(ready - graph_enter(graph, call), call->leave - call->enter);
    if (ns <= 0)
        return NULL;
    struct edge *edge = graph_add_edge(graph, call, kind, sizeof *edge);
    *edge = (struct edge){
        .head = edge->head,
        .ready = ready,
        .wait_ns = ns,
        .node = call->node,
        .metric = metric,
        .is_wait = true,
        .leave = call->leave,
        .until = ready <= graph_leave(graph, call) ? call->enter + ns : NO_TIME,
        .source = *source,
    };
    return edge;
}
