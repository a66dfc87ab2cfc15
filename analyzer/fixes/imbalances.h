/* Sorts the imbalances: those to fix alone, those to fix together, and those to leave. */
#pragma once

#include "analyzer/fixes/judge.h"

struct imbalances {
    fix_set alone;      /* each is worth fixing by itself */
    fix_set together;   /* worth fixing only all at once */
    fix_set hidden;     /* worth fixing only after those that are worth it alone */
    fix_set cancelling; /* they make up for each other, and fixing one costs time */
    fix_set noise;
};

/*
 * Also gives each its unevenness. `machine` has the faults that are told, whose effects are no
 * imbalance. The result means nothing while the trials have sets to try.
 */
struct imbalances imbalances_sort(const struct judge *judge, fix_set machine);
