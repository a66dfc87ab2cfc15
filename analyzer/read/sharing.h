/*
 * Without hooks, the time between two calls is measured, and the samples tell which functions took
 * it. This gathers a rank's evidence for that. A library's time goes to the function that called
 * it.
 */
#pragma once

#include "analyzer/read/divisions.h"
#include "analyzer/read/summary_regions.h"

typedef struct sharing Sharing;

/*
 * Adds the regions that the rank's time may go to, so that all processes give them the same ids.
 */
void sharing_prepare(const struct summary *summary, struct calltree *tree);

/* NULL if it has nothing to share out. Safe on any thread, once the rank is prepared. */
struct sharing *sharing_create(const struct summary *summary, struct calltree *tree);
void sharing_destroy(struct sharing *sharing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sharing, sharing_destroy)

/* NULL if the node keeps its time. `sharing` may be NULL. */
struct divisions *sharing_find(const struct sharing *sharing, const struct node *node,
                               uint32_t thread);

/* Raises each region's entry to its standard error on this rank, in seconds. */
void sharing_add_errors(const struct sharing *sharing, GArray *errors);
