/* Gathers the ranks' energy records by node. */
#pragma once

#include "analyzer/run/energy_facts.h"
#include "runtime/writer/summary.h"

typedef struct energy_reader {
    GArray *nodes;
    GHashTable *places; /* by what tells a node: its index, from 1 */
    uint64_t first_wall_ns;
} EnergyReader;

struct energy_reader energy_reader_of(GArray *nodes, uint64_t first_wall_ns);

/* For each recorded rank, whether or not it has such records. */
void energy_reader_add(struct energy_reader *reader, const struct summary *summary);

/* The nodes are whole only after this. */
void energy_reader_deinit(struct energy_reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EnergyReader, energy_reader_deinit)
