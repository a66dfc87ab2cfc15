/* Finds the grid in which ranks exchange with their neighbours, and cuts it into blocks. */
#pragma once

#include "analyzer/placement/network.h"

enum { GRID_AXES = 3 };

/* The rank's number runs fastest along the first axis. Unused axes have the size 1. */
struct grid {
    unsigned axes; /* 0 if there is no grid */
    uint32_t sizes[GRID_AXES];
    bool is_periodic[GRID_AXES];
    double share; /* of the bytes: those between neighbours, also across edges and corners */
};

/* Two ranks are neighbours either way. */
static inline bool grid_tells_wrapping(const struct grid *grid, unsigned axis)
{
    return grid->sizes[axis] > 2;
}

struct grid grid_detect(const struct network *network);

/* Fills nodes of these sizes with the blocks that cut fewest bytes. */
void grid_place(const struct grid *grid, const struct network *network, const GArray *node_sizes,
                uint32_t *node_of);
