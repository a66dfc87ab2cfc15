/*
 * A sweep replays several scenarios at once, each in a lane. Whatever differs between them is a
 * row: an array with a number for each lane.
 */
#pragma once

#include "analyzer/graph/links.h"
#include "analyzer/replay/arena.h"
#include "analyzer/replay/stage.h"

/* Rows come in whole groups, so that the compiler uses vector instructions with no tail. */
enum { LANE_GROUP = 4 };

static inline size_t lanes_in(size_t groups)
{
    return groups * LANE_GROUP;
}

/* What the scenarios do to a load. */
struct load_rows {
    double *kept;                   /* the share of its time */
    double *changed;                /* that less 1 */
    double *balanced;               /* that share where it is balanced, and else 0 */
    double *drops[LINK_KIND_COUNT]; /* -INFINITY where such a link is dropped, and else 0 */
};

struct lanes {
    size_t groups;
    double *zeros;
    double *program_drops;
    struct load_rows *loads; /* then one for the time that all save, and one for the rest */
    size_t load_count;
    double **saved_shares; /* by rank; NULL if no scenario has any */
    struct arena arena;    /* holds the rows, and the tracks */
    size_t row_count;
};

void lanes_init(struct lanes *lanes, const struct stage *stage, const struct scenario *scenarios,
                size_t count);
void lanes_deinit(struct lanes *lanes);

/* Of zeros. It lives as long as the lanes. */
double *lanes_add_row(struct lanes *lanes);

static inline const struct load_rows *lanes_of_role(const struct lanes *lanes,
                                                    const struct role *role)
{
    return &lanes->loads[role->subject == NO_ID ? lanes->load_count + 1 : load_of(role)];
}

/* Raises each lane of `row` to that of `other`, with `drops` and `offset` added to it. */
static inline void row_raise(size_t groups, double *restrict row, const double *restrict other,
                             const double *restrict drops, double offset)
{
    for (size_t lane = 0; lane < lanes_in(groups); lane++) {
        double value = other[lane] + drops[lane] + offset;
        row[lane] = MAX(row[lane], value);
    }
}

static inline void row_add(size_t groups, double *restrict row, const double *restrict other,
                           double factor)
{
    for (size_t lane = 0; lane < lanes_in(groups); lane++)
        row[lane] += other[lane] * factor;
}

static inline void row_fill(size_t groups, double *row, double value)
{
    for (size_t lane = 0; lane < lanes_in(groups); lane++)
        row[lane] = value;
}
