#include "analyzer/timeline/cutting.h"

#include "analyzer/passes/causes.h"

/* It takes up its call's own time from its start on, and passes over what the call runs. */
struct open_wait {
    int64_t from;
    int64_t left_ns;
    int64_t leave;
    uint32_t node;
    uint32_t peer;
    enum metric metric;
};

void piece_cutter_init(struct piece_cutter *cutter, const struct pass_input *input, uint32_t rank)
{
    const struct rank_facts *facts = run_rank(input->run, rank);
    *cutter = (struct piece_cutter){
        input->graph, span_common(facts->window, (struct time_span){facts->first_time, INT64_MAX}),
        .open_waits = LIST_OF(open_wait)};
    graph_read_stretches(input->graph, rank, &cutter->packs);
    waits_include(input, rank, &cutter->waits);
    const struct causes *causes = causes_of(input->earlier);
    if (causes)
        merge_init(&cutter->spans, causes->critical_spans, rank,
                   results_reading(input->earlier, find_causes));
}

void piece_cutter_deinit(struct piece_cutter *cutter)
{
    merge_deinit(&cutter->packs);
    merge_deinit(&cutter->waits);
    merge_deinit(&cutter->spans);
    g_array_unref(cutter->open_waits);
}

void piece_cutter_start(struct piece_cutter *cutter, uint32_t location)
{
    cutter->stretch = (struct stretch_reader){&cutter->packs, location};
    cutter->now = 0;
    cutter->open_waits->len = 0;
    merge_seek(&cutter->waits, location, INT64_MIN);
    merge_seek(&cutter->spans, location, INT64_MIN);
}

/* A wait for progress follows the call's other wait. */
static void open_wait(struct piece_cutter *cutter, const struct settled_wait *wait)
{
    int64_t flush_ns = settled_flush_ns(wait);
    struct open_wait open = {wait->metric == METRIC_WAIT_PROGRESS ? wait->until - wait->ns
                                                                  : wait->sync.head.order,
                             wait->ns - flush_ns,
                             wait->sync.leave,
                             wait->sync.node,
                             wait->sync.peer,
                             wait->metric};
    if (open.left_ns > 0 && wait->metric < METRIC_COUNT)
        g_array_append_val(cutter->open_waits, open);
    open.left_ns = flush_ns;
    open.metric = METRIC_FLUSH_WAIT;
    if (flush_ns > 0)
        g_array_append_val(cutter->open_waits, open);
}

static bool take_stretch(struct piece_cutter *cutter)
{
    struct stretch_reader *stretch = &cutter->stretch;
    if (!stretches_next(stretch))
        return false;
    cutter->now = stretch->start;
    for (; merge_is_in(&cutter->waits, stretch->location) &&
           cutter->waits.record->order < stretch->end;
         merge_advance(&cutter->waits))
        if (cutter->waits.record->kind == SYNC_WAITER)
            open_wait(cutter, (const void *)cutter->waits.record);
    return true;
}

/* The first that the stretch at hand has a part in; NULL if there is none. */
static struct open_wait *find_wait(struct piece_cutter *cutter)
{
    struct open_wait *all = (struct open_wait *)cutter->open_waits->data;
    struct open_wait *found = NULL;
    unsigned kept = 0;
    for (unsigned index = 0; index < cutter->open_waits->len; index++) {
        if (!all[index].left_ns || all[index].leave <= cutter->now)
            continue;
        all[kept] = all[index];
        found = !found && all[kept].node == cutter->stretch.node ? &all[kept] : found;
        kept++;
    }
    cutter->open_waits->len = kept;
    return found;
}

/* Returns when that changes, at the latest. */
static int64_t check_critical(struct piece_cutter *cutter)
{
    for (; merge_is_in(&cutter->spans, cutter->stretch.location); merge_advance(&cutter->spans)) {
        const struct critical_span *span = (const void *)cutter->spans.record;
        if (span->end <= cutter->now)
            continue;
        cutter->piece.is_critical = span->head.order <= cutter->now;
        return cutter->piece.is_critical ? span->end : span->head.order;
    }
    return INT64_MAX;
}

/* Returns its end. */
static int64_t cut_piece(struct piece_cutter *cutter)
{
    cutter->piece = (struct piece){.node = cutter->stretch.node, .metric = METRIC_TIME};
    cutter->peer = NO_ID;
    int64_t change = check_critical(cutter);
    int64_t end = MIN(cutter->stretch.end, change);
    struct open_wait *wait = find_wait(cutter);
    if (!wait || cutter->now < wait->from)
        return wait ? MIN(end, wait->from) : end;
    end = MIN(end, cutter->now + wait->left_ns);
    wait->left_ns -= end - cutter->now;
    cutter->piece.metric = wait->metric;
    cutter->peer = wait->peer;
    return end;
}

bool piece_cutter_next(struct piece_cutter *cutter)
{
    const struct clocks *clocks = cutter->graph->clocks;
    while (cutter->now < cutter->window.until &&
           (cutter->now < cutter->stretch.end || take_stretch(cutter))) {
        struct time_span span = {cutter->now, cut_piece(cutter)};
        cutter->now = span.until;
        span = span_common(span, cutter->window);
        if (span.from >= span.until)
            continue;
        cutter->start = clocks_aligned(clocks, cutter->stretch.location, span.from);
        cutter->piece.ns =
            clocks_aligned(clocks, cutter->stretch.location, span.until) - cutter->start;
        if (cutter->piece.ns > 0)
            return true;
    }
    return false;
}
