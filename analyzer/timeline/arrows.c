#include "analyzer/timeline/arrows.h"

#include <stdlib.h>

enum { MOST_READ = 1 << 20 };

bool arrow_of(const struct graph *graph, const struct record_head *record, struct arrow *arrow)
{
    const struct edge *edge = (const void *)record;
    if (record->kind != EDGE_MESSAGE || edge->is_probe)
        return false;
    *arrow = (struct arrow){graph_enter(graph, &edge->source),
                            clocks_aligned(graph->clocks, record->group, edge->leave),
                            edge->source.location, record->group};
    return true;
}

/* Where clocks disagree, it may point back in time. */
static struct time_span span_of(const struct arrow *arrow)
{
    return (struct time_span){MIN(arrow->sent, arrow->received),
                              MAX(arrow->sent, arrow->received) + 1};
}

static bool touches(const struct arrow *arrow, struct time_span span)
{
    return span_overlap(span, span_of(arrow).from, span_of(arrow).until) > 0;
}

static void add_leaf(struct grower *grower, const struct arrow *arrows, unsigned count)
{
    struct time_span span = span_of(arrows);
    for (unsigned index = 1; index < count; index++)
        span = span_around(span, span_of(&arrows[index]));
    uint8_t items[BRANCHING * 3 * MOST_NUMBER_BYTES];
    uint8_t *at = items;
    for (const struct arrow *arrow = arrows; arrow < arrows + count; arrow++) {
        at = number_write(at, arrow->sent - span.from);
        at = number_write(at, arrow->received - span.from);
        at = number_write(at, arrow->sender);
    }
    grower_add_leaf(grower, span, count, items, at);
}

static const uint8_t *read_arrow(const uint8_t *at, const struct branch *leaf, struct arrow *arrow)
{
    uint64_t sent, received, sender;
    at = number_read(number_read(number_read(at, &sent), &received), &sender);
    arrow->sent = leaf->span.from + (int64_t)sent;
    arrow->received = leaf->span.from + (int64_t)received;
    arrow->sender = sender;
    return at;
}

struct branch arrows_grow(struct grower *grower, const struct graph *graph, struct merge *edges,
                          uint32_t location, struct time_span span)
{
    struct arrow arrows[BRANCHING];
    unsigned count = 0;
    for (; merge_is_in(edges, location); merge_advance(edges)) {
        count += arrow_of(graph, edges->record, &arrows[count]) && touches(&arrows[count], span);
        if (count == BRANCHING) {
            add_leaf(grower, arrows, count);
            count = 0;
        }
    }
    if (count)
        add_leaf(grower, arrows, count);
    return grower_finish(grower);
}

static int compare_locations(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_arrows(const void *left, const void *right)
{
    const struct arrow *first = left;
    const struct arrow *second = right;
    if (first->receiver != second->receiver)
        return COMPARE(first->receiver, second->receiver);
    if (first->sent != second->sent)
        return COMPARE(first->sent, second->sent);
    if (first->sender != second->sender)
        return COMPARE(first->sender, second->sender);
    return COMPARE(first->received, second->received);
}

GArray *arrows_find(const struct pages *pages, const struct branch *roots, const GArray *rows,
                    struct time_span span, size_t most)
{
    g_autoptr(GArray) found = LIST_OF(arrow);
    size_t read = 0;
    FOR_EACH_IN (const uint32_t, location, rows) {
        g_auto(Descent) descent;
        descent_init(&descent, pages, &roots[*location], span);
        for (const struct branch *branch; (branch = descent_next(&descent));) {
            const uint8_t *at = descent_open(&descent, branch);
            struct arrow arrow = {.receiver = *location};
            for (unsigned index = 0; at && index < branch->count; index++, read++) {
                at = read_arrow(at, branch, &arrow);
                if (touches(&arrow, span) && bsearch(&arrow.sender, rows->data, rows->len,
                                                     sizeof *location, compare_locations))
                    g_array_append_val(found, arrow);
            }
            if (found->len > most || read > MOST_READ)
                return NULL;
        }
    }
    /* The graph has those that end in one call in any order. */
    g_array_sort(found, compare_arrows);
    return g_steal_pointer(&found);
}
