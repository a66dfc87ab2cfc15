/*
 * The OTF2 definitions that ranks share: strings, regions, groups, communicators, windows and
 * files. Each is written when it is first met, so ids are dense and defined before they are used.
 */
#pragma once

#include <otf2/otf2.h>

#include "runtime/format/conventions.h"
#include "runtime/writer/summary.h"

typedef struct definitions Definitions;

struct definitions *definitions_create(OTF2_GlobalDefWriter *writer);
void definitions_destroy(struct definitions *definitions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definitions, definitions_destroy)

OTF2_StringRef definitions_string(struct definitions *definitions, const char *text);

/* Defines the paradigms and their groups of locations, once all locations are defined. */
void definitions_start(struct definitions *definitions, const uint32_t *thread_counts,
                       uint32_t rank_count);

/* The group of all locations that take part in copies, and a rank's window on a range of that. */
void definitions_add_gpu_locations(struct definitions *definitions, const uint64_t *locations,
                                   uint32_t count);
void definitions_add_gpu_window(struct definitions *definitions, uint32_t rank, uint64_t first,
                                uint32_t count);

/* The sizes and checksums of a location's files. */
void definitions_add_seals(struct definitions *definitions, uint64_t location,
                           const uint64_t seals[SEAL_COUNT]);

/* For each kind of id, the global ids of one rank's own; NULL for kinds that need no mapping. */
struct id_maps {
    GArray *maps[OTF2_MAPPING_MAX];
};

struct id_maps definitions_add_rank(struct definitions *definitions, const struct summary *summary);
void id_maps_clear(struct id_maps *maps);
