#include "analyzer/graph/draft.h"

struct draft *draft_create(const struct trace *trace, unsigned parts)
{
    struct draft *draft = g_new(struct draft, 1);
    *draft = (struct draft){
        .graph = graph_create(trace, parts),
        .sends = shuffle_create(trace->rank_count),
        .receives = shuffle_create(trace->rank_count),
        .unnumbered_parts = shuffle_create(trace->rank_count),
        .numbered_parts = shuffle_create(trace->rank_count),
        .window_calls = shuffle_create(trace->rank_count),
        .gpu_items = shuffle_create(trace->rank_count),
        .lock_calls = shuffle_create(trace->rank_count),
    };
    return draft;
}

void draft_destroy(struct draft *draft)
{
    g_clear_pointer(&draft->graph, graph_destroy);
    shuffle_destroy(draft->sends);
    shuffle_destroy(draft->receives);
    shuffle_destroy(draft->unnumbered_parts);
    shuffle_destroy(draft->numbered_parts);
    shuffle_destroy(draft->window_calls);
    shuffle_destroy(draft->lock_calls);
    shuffle_destroy(draft->gpu_items);
    g_free(draft);
}
