/* One collective, with all its members at hand. */
#pragma once

#include "analyzer/match/job.h"

struct member {
    const struct collective_part *part;
    int64_t begin; /* these two are aligned */
    int64_t end;
};

struct instance {
    const struct matching_job *job;
    uint32_t comm;
    enum pattern pattern;
    struct member *members; /* by group, then by index */
    size_t count;
    size_t local_count; /* the rest are in an inter-communicator's second group */
    uint64_t violations;
};

/* `member` is a const struct member *. */
#define FOR_EACH_MEMBER(member, instance)                   \
    for (const struct member *member = (instance)->members; \
         member < (instance)->members + (instance)->count; member++)

static inline bool instance_is_inter(const struct instance *instance)
{
    return instance->local_count < instance->count;
}

/* NULL if it has none. */
static inline const struct member *instance_root(const struct instance *instance)
{
    const struct member *root = NULL;
    FOR_EACH_MEMBER (member, instance)
        root = member->part->is_root ? member : root;
    return root;
}

/* The members that this one exchanges data with: the other group, or else all. */
static inline const struct member *instance_partners(const struct instance *instance,
                                                     const struct member *member, size_t *count)
{
    bool is_inter = instance_is_inter(instance);
    bool is_local = !member->part->is_remote;
    *count = !is_inter  ? instance->count
             : is_local ? instance->count - instance->local_count
                        : instance->local_count;
    return instance->members + (is_inter && is_local ? instance->local_count : 0);
}
