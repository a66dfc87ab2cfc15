/* The definitions of an exported Cube file. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/cube/terms.h"

/* A Cube file has one call path for all the sites of a call. */
struct cube_layout {
    const struct analysis *analysis;
    GPtrArray *paths;  /* a node for each, in the order of the text */
    uint32_t *places;  /* by node: its path */
    uint32_t *columns; /* by rank, and one more: that of its first thread */
};

/* A term's id is its number. */
static inline uint32_t cube_id_of_counter(uint32_t metric)
{
    return TERM_COUNT + metric - METRIC_COUNT;
}

/* Whether the metric with this id has whole numbers, and not doubles. */
bool cube_counts_whole(uint32_t id);

GString *cube_anchor_text(const struct cube_layout *layout);
