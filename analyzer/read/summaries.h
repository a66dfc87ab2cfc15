/*
 * An experiment's summary file: the profile of the whole run, and all that OTF2 has no place for.
 */
#pragma once

#include "analyzer/run/run.h"
#include "runtime/writer/summary.h"

typedef struct summaries {
    GBytes *file;
    GArray *offsets; /* by rank; SIZE_MAX for one that has none */
    GHashTable *shared;
    bool is_whole;
    uint64_t first_wall_ns;
} Summaries;

/*
 * Adds what the ranks say of the run, and their regions. Fails only if no rank can be read. `file`
 * must be from file_map, since its pages are given back as they are read.
 */
struct summaries *summaries_create(GBytes *file, const char *path, struct run *run, GError **error);
void summaries_destroy(struct summaries *summaries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summaries, summaries_destroy)

/* NULL if the rank has none. */
struct summary *summaries_load(const struct summaries *summaries, uint32_t rank);
