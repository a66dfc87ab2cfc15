/*
 * Each location's fair share of the subjects that may be balanced.
 *
 * A subject's time comes in portions, and the k-th portion's fair share is its mean over the
 * locations. A long run has too many to keep, so portions in a row then form a block, and are
 * given one share.
 */
#pragma once

#include "analyzer/replay/walk.h"

enum portioning {
    NOT_BALANCED,
    BY_VISIT, /* all locations have as many; a meeting within a visit parts it */
    BY_BURST, /* all have as many runs of visits that no waiting MPI call parts */
    BY_ROUND, /* from one meeting of all ranks to the next */
    BY_TEAM,  /* one portion for each rank, which the replay shares out at the team's barriers */
    BY_RANK,  /* one portion for each rank, on all of its streams */
};

struct load {
    enum portioning portioning;
    uint32_t members; /* the locations that share it; for the last two, the ranks */
    bool spares_master;
    uint64_t portions;
    unsigned block_bits;
    size_t first_block;
    bool is_on_gpu; /* then only the streams that have any share it */
};

static inline bool load_goes_by_rank(const struct load *load)
{
    return load->portioning == BY_TEAM || load->portioning == BY_RANK;
}

struct shares {
    const struct stage *stage;
    uint32_t master; /* the one rank that exchanges messages with all others, or NO_ID */
    size_t load_count;
    struct load *loads;
    GArray *burst_loads; /* of size_t: those that go by bursts */
    size_t block_count;
    uint64_t *sums; /* nanoseconds by block, of all locations */
};

/* All processes must call this. */
void shares_init(struct shares *shares, const struct stage *stage);
void shares_deinit(struct shares *shares);

static inline size_t block_of(const struct load *load, uint64_t portion)
{
    return load->first_block + (portion >> load->block_bits);
}

/* Whether this location, if it has any of the load, has a share of it. */
static inline bool shares_load(const struct location *location, size_t load)
{
    return location->thread == 0 || location->is_stream || load_is_in_team(load);
}

/* A location's way through the portions. */
struct progress {
    uint64_t portion;
    bool is_open;
    int64_t call_mark; /* its time in calls before the portion */
};

static inline bool meeting_parts(enum step step, size_t load)
{
    return (step == STEP_TEAM_MEETS) == load_is_in_team(load);
}

/* Whether the step, which is a meeting, ends the portion at hand. */
static inline bool meeting_ends_portion(enum step step, size_t load, enum portioning portioning,
                                        const struct progress *progress)
{
    if (portioning == BY_BURST)
        return progress->is_open;
    return meeting_parts(step, load) &&
           (portioning == BY_ROUND || (portioning == BY_VISIT && progress->is_open));
}

/*
 * Walks along the location, and adds its nanoseconds to the sums by block. Unless it is NULL,
 * `call_sums` gets its time in MPI calls within each block's portions, with the meetings that end
 * them.
 */
void shares_sum_location(const struct shares *shares, struct walk *walk, uint32_t location,
                         uint64_t *sums, uint64_t *call_sums);
