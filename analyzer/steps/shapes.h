/*
 * What stands out in a series of times, one for each step. The rules must stay silent on a steady
 * series with a busy machine's noise: many small spikes, and spells of up to twice the usual time.
 */
#pragma once

#include "runtime/support/loops.h"

/* Every so many, from the first on. With a period of 0 there is none. */
struct rhythm {
    uint32_t period;
    uint32_t first;
};

/* Where one of every few values is far above all the others together. */
struct rhythm find_bursts(const double *values, size_t count, uint32_t longest_period);

enum shape_kind {
    SHAPE_WARM_UP,
    SHAPE_PERIODIC,
    SHAPE_TREND,
    SHAPE_SPELL,
    SHAPE_OUTLIER,
};

struct shape {
    enum shape_kind kind;
    size_t first; /* these two: the values that it covers */
    size_t end;
    size_t period; /* of those only every so many; 1 unless it is periodic */
    double level;  /* their mean; in a trend, the level at its end */
    double usual;  /* what they would be without it; in a trend, the level at its start */
    double excess; /* over that, in all */
};

/* A trend's two levels are those of such a part of it. */
enum { TREND_PARTS = 8 };

/* Of struct shape. One value beyond its usual level matters from `least_outlier` on. */
GArray *find_shapes(const double *values, size_t count, bool may_warm_up, double least_outlier);

/* The one range that holds most of a loss. Returns false if it is spread over the series. */
bool find_concentration(const double *losses, size_t count, size_t *first, size_t *end);

double median_of(const double *values, size_t count);
