/* Regions: the functions, MPI calls and other named stretches that threads enter and leave. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/records.h"

struct region {
    uint32_t id;
    bool is_off;    /* excluded or throttled: no call of it is recorded */
    bool is_pinned; /* MPI or OpenMP was seen below it, so it is never throttled */
    uint8_t kind;
    struct region_record *record; /* NULL if a filter excludes it */
    const struct region *callee;  /* what it stands for the calls of, from one place; or itself */

    /* What the throttle has seen; threads update it now and then. */
    uint64_t samples;
    uint64_t short_samples;
    uint64_t sampled_ticks; /* of an MPI function, all of whose calls are samples */
};

static inline bool region_is_openmp(const struct region *region)
{
    return (region->kind >= REGION_OMP_PARALLEL && region->kind <= REGION_OMP_TASKWAIT) ||
           (region->kind >= REGION_OMP_LOCK && region->kind <= REGION_OMP_SECTIONS);
}

static inline bool region_is_caller(const struct region *region)
{
    return region->kind == REGION_CALLER || region->kind == REGION_CALL_SITE;
}

/* Each returns the same region for the same arguments, or NULL if there can be none. */
struct region *region_at(enum region_kind kind, uintptr_t address);
struct region *region_named(enum region_kind kind, uint32_t role, const char *name,
                            const char *file, uint32_t line);

/* Of a named region: odd, and below 2^63. The region with a key is NULL until it has been made. */
uint64_t region_key(enum region_kind kind, const char *name);
struct region *region_with_key(uint64_t key);

/* In the shelter: the region with this record, which no filter excludes. `callee` may be NULL. */
struct region *region_like(const struct region_record *model, const char *name, const char *file,
                           const struct region *callee);

/* The calls of a named region from one line of Python, or one instruction. In the shelter. */
struct region *region_called_from(const struct region *callee, const struct python_record *line);
struct region *region_called_at(const struct region *callee, uintptr_t address);
