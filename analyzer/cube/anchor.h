/* A Cube file's definitions, as its anchor.xml has them: metrics, call paths and locations. */
#pragma once

#include "runtime/format/records.h"
#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

enum { MOST_CUBE_NESTING = 4096, MOST_CUBE_METRICS = 4096 };

/* Strings are never NULL. A parent is an index, lower than its child's, or NO_ID. */
struct cube_metric {
    uint32_t id;
    uint32_t parent;
    bool is_inclusive; /* of the call paths below */
    const char *name;
    const char *type;
    const char *unit;
};

struct cube_region {
    uint32_t line;
    const char *name;
    const char *linkage;
    const char *file;
    const char *paradigm;
    const char *role;
    const char *description;
};

struct cube_path {
    uint32_t parent;
    uint32_t region; /* an index */
};

struct cube_process {
    uint32_t rank;
    const char *host;
};

struct cube_location {
    uint32_t column; /* each comes once, from 0 on */
    uint32_t process;
    uint32_t thread;
    const char *type;
};

typedef struct cube {
    GStringChunk *strings;
    GHashTable *attributes;
    GArray *metrics; /* these five are in the order of the text */
    GArray *regions;
    GArray *paths;
    GArray *processes;
    GArray *locations;
} Cube;

/* NULL after an error. */
struct cube *cube_parse(GBytes *anchor, GError **error);
void cube_destroy(struct cube *cube);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cube, cube_destroy)

static inline struct cube_metric *cube_metric_at(const struct cube *cube, uint32_t index)
{
    return &g_array_index(cube->metrics, struct cube_metric, index);
}

/* "" if there is none. */
const char *cube_attribute(const struct cube *cube, const char *key);
