#include "analyzer/replay/walk.h"

void walk_init(struct walk *walk, const struct stage *stage, uint32_t rank)
{
    const struct rank_facts *facts = run_rank(stage->run, rank);
    *walk = (struct walk){
        .stage = stage,
        .roles = stage_roles(stage, rank),
        .program_ranks = programs_get(&stage->run->programs, facts->program)->ranks->len,
        .begin = replayed_from(facts),
        .end = replayed_until(facts),
    };
    graph_read_stretches(stage->graph, rank, &walk->packs);
    graph_read_synchronisations(stage->graph, rank, &walk->meetings);
}

void walk_deinit(struct walk *walk)
{
    merge_deinit(&walk->packs);
    merge_deinit(&walk->meetings);
}

/* STEP_NONE for a meeting of only some ranks. */
static enum step kind_of_meeting(const struct walk *walk)
{
    const struct synchronisation *meeting = (const void *)walk->meetings.record;
    const struct comm *comm = trace_comm(walk->stage->run->trace, meeting->peer);
    if (!comm || (meeting->head.order < walk->begin && meeting->leave <= walk->begin))
        return STEP_NONE;
    return comm->local->is_team                     ? STEP_TEAM_MEETS
           : comm_size(comm) >= walk->program_ranks ? STEP_RANKS_MEET
                                                    : STEP_NONE;
}

static void find_meeting(struct walk *walk)
{
    struct merge *meetings = &walk->meetings;
    uint32_t location = walk->stretch.location;
    while (meetings->record &&
           (meetings->record->group < location ||
            (merge_is_in(meetings, location) && kind_of_meeting(walk) == STEP_NONE)))
        merge_advance(meetings);
    walk->next_meeting = merge_is_in(meetings, location)
                             ? CLAMP(meetings->record->order, walk->begin, walk->end)
                             : walk->end;
}

void walk_start(struct walk *walk, uint32_t location)
{
    walk->stretch = (struct stretch_reader){&walk->packs, location};
    walk->holds_stretch = walk->is_over = false;
    walk->now = walk->meeting_leave = walk->begin;
    find_meeting(walk);
}

enum step walk_to_meeting(struct walk *walk)
{
    if (walk->is_over)
        return STEP_NONE;
    walk->now = walk->meeting_leave = walk->next_meeting;
    walk->is_over = !merge_is_in(&walk->meetings, walk->stretch.location) ||
                    walk->meetings.record->order > walk->end;
    if (walk->is_over)
        return STEP_RANKS_MEET;
    enum step step = kind_of_meeting(walk);
    walk->meeting_leave = ((const struct synchronisation *)walk->meetings.record)->leave;
    merge_advance(&walk->meetings);
    find_meeting(walk);
    return step;
}
