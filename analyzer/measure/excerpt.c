#include "analyzer/measure/excerpt.h"

#include "analyzer/measure/measuring.h"
#include "analyzer/model/steps.h"
#include "analyzer/model/timeline.h"

/* Closes and opens visits so that the open ones are the node's path. */
static void move_to(const struct excerpt *excerpt, GArray *open, struct visit visit)
{
    const struct node *shared = visit.node;
    while (shared->depth > open->len ||
           (shared->depth && g_array_index(open, struct visit, shared->depth - 1).node != shared))
        shared = shared->parent;
    for (unsigned depth = open->len; depth > shared->depth; depth--) {
        struct visit *ended = &g_array_index(open, struct visit, depth - 1);
        ended->end = visit.start;
        excerpt->take(ended, excerpt->data);
    }
    g_array_set_size(open, visit.node->depth);
    for (; visit.node != shared; visit.node = visit.node->parent)
        g_array_index(open, struct visit, visit.node->depth - 1) = visit;
}

static void walk_location(const struct excerpt *excerpt, const struct measuring_job *job,
                          struct step_reader steps)
{
    const struct calltree *tree = &job->analysis->tree;
    const struct location *location = trace_location(job->trace, steps.location);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct visit));
    int64_t end = 0;
    while (end < excerpt->until_ns && steps_next(&steps)) {
        end = MIN(clocks_aligned(job->clocks, steps.location, steps.end), excerpt->until_ns);
        int64_t start =
            MAX(clocks_aligned(job->clocks, steps.location, steps.start), excerpt->from_ns);
        if (end > start)
            move_to(excerpt, open,
                    (struct visit){location->rank, location->thread,
                                   calltree_node(tree, steps.node), start});
    }
    move_to(excerpt, open, (struct visit){.node = tree->root, .start = end});
}

void excerpt_walk(const struct excerpt *excerpt, const struct measuring_job *job)
{
    mail_deliver(job->office->steps);
    for (uint32_t rank = 0; rank < job->trace->rank_count; rank++) {
        const uint32_t *first = &job->trace->first_locations[rank];
        struct inbox packs;
        inbox_init(&packs, job->office->steps, rank, READ_LAST_TIME);
        for (uint32_t location = first[0];
             location < first[1] && job->timeline->row_of[location] != NO_ID; location++)
            walk_location(excerpt, job, (struct step_reader){&packs, location});
        inbox_deinit(&packs);
    }
}
