/*
 * The functions behind a run's regions. One function may be many regions: in each of the two call
 * trees, at each of its calls that unwinding found, inlined, and as the body of an OpenMP
 * construct.
 */
#pragma once

#include "analyzer/run/calltree.h"

struct function {
    const struct region *model; /* the region that tells most of it */
    const char *file;
    uint32_t line;       /* of its start; 0 if only its calls are known */
    bool is_entered;     /* else it gets no name, and spoils none */
    bool shows_line;     /* even if it has no namesake */
    unsigned file_parts; /* how many parts of its path tell it from its namesakes */
    char *base;          /* its name if it had no namesakes */
    char *stem;          /* its short name, but for a place */
    char *short_name;    /* unique */
    const char *owner;   /* of an OpenMP construct: its function's short name, or NULL */
};

typedef struct functions {
    GPtrArray *list;
    GHashTable *by_region;
    GHashTable *by_line; /* groups of those of which a region starts at "FILE:LINE" */
} Functions;

/* Of struct calltree. */
struct functions *functions_create(const GPtrArray *trees);
void functions_destroy(struct functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_destroy)

static inline struct function *function_of(const struct functions *functions,
                                           const struct region *region)
{
    return g_hash_table_lookup(functions->by_region, region);
}

/* Those of which a region starts there; NULL if there are none. */
const GPtrArray *functions_at(const struct functions *functions, const char *file, uint32_t line);

/* A construct, or the body that Clang makes of one. */
static inline bool region_is_construct(const struct region *region)
{
    return region->traits & TRAIT_OUTLINED ||
           (region->type == TYPE_OMP && g_str_has_prefix(region->name, "!$omp "));
}
