/* A plan names the code that a replay can change. A scenario is one set of changes to that code. */
#pragma once

#include "analyzer/run/run.h"

/* The call paths in one program that end in a region. Each path belongs to one subject at most. */
struct subject {
    uint32_t program;
    uint32_t region; /* NO_ID for all regions of the type that no other subject has */
    uint32_t origin; /* see node_origin; NO_ID for any */
    enum region_type type;
    bool may_be_balanced;
    bool keeps_its_time; /* scenarios only drop its links */
};

/* All processes must have the same. What is not a subject's holds in every scenario. */
struct plan {
    GArray *subjects;
    double *kept_shares; /* by region: of its time; NAN to leave it. NULL to leave all */
    bool is_inclusive;   /* a region takes what it calls along, but for MPI and barriers */
    int64_t latency_ns;
};

void plan_init(struct plan *plan);
void plan_deinit(struct plan *plan);

/* Returns its index. */
uint32_t plan_add_subject(struct plan *plan, struct subject subject);

/* What a plan means for one call path. */
struct role {
    double kept_share;
    uint32_t subject;    /* or NO_ID */
    bool is_in_team : 1; /* the path lies within a parallel region */
    bool is_mpi : 1;
    bool is_subject : 1;    /* and not merely called by it */
    bool has_work : 1;      /* a scenario may change its time */
    bool may_be_linked : 1; /* the graph's links may begin and end at its stretches */
};

/* A load is a subject's time outside parallel regions, or that within them. */
static inline size_t load_of(const struct role *role)
{
    return 2 * (size_t)role->subject + role->is_in_team;
}

static inline bool load_is_in_team(size_t load)
{
    return load % 2;
}

static inline size_t plan_load_count(const struct plan *plan)
{
    return 2 * (size_t)plan->subjects->len;
}

/* By node. */
struct role *plan_roles(const struct plan *plan, const struct run *run, uint32_t program);

struct effect {
    double kept_share; /* of its time */
    bool is_balanced;
    unsigned dropped_links; /* a bit for each kind of link into its calls */
};

struct scenario {
    struct effect *effects; /* by load */
    double *saved_shares;   /* by rank: of all its time that is no waiting. May be NULL */
    bool parts_programs;    /* no program depends on another */
    double seconds;         /* the result */
};

/* One that changes nothing. */
void scenario_init(struct scenario *scenario, const struct plan *plan);
void scenario_deinit(struct scenario *scenario);
