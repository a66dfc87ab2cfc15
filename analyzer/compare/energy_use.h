/* What a comparison needs of a run's energy, and when two runs' can be compared. */
#pragma once

#include "analyzer/analysis/analysis.h"

struct energy_use {
    uint32_t parts; /* a bit for each enum energy_part that it covers; 0 if it is not measured */
    bool is_whole;  /* it covers those on all the run's nodes */
    uint32_t nodes;
    uint32_t gpus;
    double joules;
    double seconds;
};

struct energy_use energy_use_of(const struct analysis *analysis);

static inline bool energy_uses_are_alike(const struct energy_use *first,
                                         const struct energy_use *second)
{
    return first->is_whole && second->is_whole && first->parts == second->parts;
}
