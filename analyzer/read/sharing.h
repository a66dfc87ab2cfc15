/*
 * Without hooks, the time between two calls is measured, and the samples tell which functions took
 * it. A stretch is divided as the samples are that fell into all those of its call path and of like
 * length. A library's time goes to the function that called it.
 */
#pragma once

#include "analyzer/graph/stretches.h"
#include "analyzer/read/summary_regions.h"

struct part {
    const struct node *node;
    double share;
};

/* One thread's stretches in one call path. */
struct divisions {
    GArray *whole; /* of struct part, whose shares add up to 1; a node may come more than once */
    GArray *by_class[STRETCH_CLASSES]; /* likewise; NULL for a class that the rank did not see */
    double ticks_per_ns;
    double turn;
};

typedef struct sharing Sharing;

/*
 * Adds the regions that the rank's time may go to, so that all processes give them the same ids.
 * Returns false if it has nothing to share out.
 */
bool sharing_prepare(const struct summary *summary, struct calltree *tree);

/* NULL likewise. Safe on any thread, once the rank is prepared. */
struct sharing *sharing_create(const struct summary *summary, struct calltree *tree);
void sharing_destroy(struct sharing *sharing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sharing, sharing_destroy)

/* NULL if the node keeps its time. `sharing` may be NULL. */
struct divisions *sharing_find(const struct sharing *sharing, const struct node *node,
                               uint32_t thread);

/* Raises each region's entry to its standard error on this rank, in seconds. */
void sharing_add_errors(const struct sharing *sharing, GArray *errors);

/* Writes one stretch as its parts. With `marks_visits`, each part is a visit. */
void divisions_write(struct divisions *divisions, struct stretch_writer *writer, uint64_t ns,
                     bool marks_visits);
