#include "analyzer/graph/links.h"

static struct link *add_link(struct graph *graph, enum link_form form, int64_t time,
                             const struct call *call, int64_t leave)
{
    struct link *link =
        shuffle_add(graph->links, form == FORM_LINK ? offsetof(struct link, hub) : sizeof *link,
                    (struct record_head){0, 0, form, 0, time});
    link->location = call->location;
    link->enter = graph_enter(graph, call);
    link->leave = leave;
    link->node = call->node;
    return link;
}

void graph_add_link(struct graph *graph, uint32_t source, int64_t time, const struct call *call,
                    struct dependence dependence)
{
    int64_t leave = graph_leave(graph, call);
    if (time > leave)
        return;
    struct link *link = add_link(graph, FORM_LINK, time, call, leave);
    link->source = source;
    link->dependence = dependence;
}

void graph_add_arrival(struct graph *graph, const struct hub *hub, uint32_t source, int64_t time,
                       enum link_kind kind)
{
    struct arrival *arrival = shuffle_add(graph->links, sizeof *arrival,
                                          (struct record_head){0, 0, FORM_ARRIVAL, 0, time});
    *arrival = (struct arrival){arrival->head, source, hub->uses, hub->key, kind == LINK_TEAM};
}

void graph_add_hub_link(struct graph *graph, const struct hub *hub, const struct call *call,
                        struct dependence dependence)
{
    int64_t leave = graph_leave(graph, call);
    struct link *link = add_link(graph, FORM_HUB_LINK, MIN(hub->latest, leave), call, leave);
    link->source = hub->uses;
    link->dependence = dependence;
    link->hub = hub->key;
}

void graph_read_links(const struct graph *graph, struct merge *merge)
{
    g_assert(graph_has_links(graph));
    merge_init(merge, graph->links, 0, READ_AND_KEEP);
}
