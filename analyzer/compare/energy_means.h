/* The energy of some of a comparison's runs. */
#pragma once

#include "analyzer/compare/roster.h"

struct energy_mean {
    double joules;  /* these five are NAN unless all runs of the roster are alike in coverage */
    double seconds; /* with MPI's start and end, unlike the runs' own */
    double watts;
    double least_joules;
    double most_joules;
    const struct energy_use *first;
};

/* Of the runs from `first` to before `end`. */
struct energy_mean energy_mean_of(const struct roster *roster, unsigned first, unsigned end);

/* Of the runs with so many ranks, in a roster that is sorted by those. */
struct energy_mean energy_mean_at(const struct roster *roster, uint32_t ranks);
