/* A walk along each location of a rank: its stretches, and the places at which it met others. */
#pragma once

#include "analyzer/replay/stage.h"

enum step {
    STEP_STRETCH,
    STEP_RANKS_MEET, /* all of its program; also the location's end */
    STEP_TEAM_MEETS,
    STEP_NONE,
};

struct walk {
    const struct stage *stage;
    const struct role *roles;
    uint32_t program_ranks;
    int64_t begin; /* these two: of the rank's part in the replay */
    int64_t end;
    struct merge packs;
    struct merge meetings;
    struct stretch_reader stretch;
    int64_t next_meeting; /* or the end */
    bool holds_stretch;   /* it was read, and lies after a meeting that was still to be told */
    bool is_over;

    int64_t meeting_leave;   /* of the last one */
    int64_t now;             /* after the step */
    const struct role *role; /* these two for a stretch */
    int64_t ns;
};

void walk_init(struct walk *walk, const struct stage *stage, uint32_t rank);
void walk_deinit(struct walk *walk);

/* For the rank's locations, in order. */
void walk_start(struct walk *walk, uint32_t location);

enum step walk_to_meeting(struct walk *walk);

/* Whether the end lies within the stretch that is held, and the part before it is still to come. */
static inline bool walk_has_last_part(const struct walk *walk)
{
    return walk->next_meeting == walk->end && MAX(walk->stretch.start, walk->now) < walk->end;
}

static inline enum step walk_next(struct walk *walk)
{
    struct stretch_reader *stretch = &walk->stretch;
    do {
        if (G_UNLIKELY(!walk->holds_stretch && !stretches_next_of_any_length(stretch)))
            return walk_to_meeting(walk);
        walk->holds_stretch = stretch->end > walk->next_meeting;
        if (G_UNLIKELY(walk->holds_stretch) && !walk_has_last_part(walk))
            return walk_to_meeting(walk);
    } while (G_UNLIKELY(stretch->start < walk->begin && stretch->end <= walk->begin));
    walk->now = MIN(stretch->end, walk->end);
    walk->role = &walk->roles[stretch->node];
    walk->ns = walk->now - MAX(stretch->start, walk->begin);
    return STEP_STRETCH;
}

static inline bool walk_ends_visit(const struct walk *walk)
{
    return walk->stretch.ends_visit && walk->role->is_subject;
}

static inline bool walk_is_silent(const struct walk *walk)
{
    return walk->role->is_mpi && walk->stretch.ends_visit && walk->ns > 0;
}

/* Whether the graph's links may begin or end at the stretch. */
static inline bool walk_may_be_linked(const struct walk *walk)
{
    return walk->role->may_be_linked && !walk_is_silent(walk);
}

/* Whether the stretch is time in an MPI call that can wait, and no part of a meeting. */
static inline bool walk_is_in_call(const struct walk *walk)
{
    return walk->role->is_mpi && !walk->stretch.ends_visit && walk->now > walk->meeting_leave;
}

/* Of the stretch, with the changes that all scenarios share. */
static inline int64_t walk_kept_ns(const struct walk *walk)
{
    return G_LIKELY(walk->role->kept_share == 1)
               ? walk->ns
               : (int64_t)((double)walk->ns * walk->role->kept_share + 0.5);
}
