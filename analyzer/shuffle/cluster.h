/*
 * The analyzer's processes, when a launcher starts several. Each owns a range of the trace's ranks.
 * Alone, as is usual, none of this calls MPI.
 */
#pragma once

#include "runtime/support/loops.h"

/*
 * Joins the others if a launcher has started any. If they cannot meet, it sets the error, and the
 * first works alone: the result is false for the rest.
 */
bool cluster_start(GError **error);
void cluster_stop(void);

unsigned cluster_size(void);
unsigned cluster_self(void);

/* The first of a process's ranks; `process` may be one past the last. */
uint32_t cluster_first_rank(unsigned process, uint32_t rank_count);
unsigned cluster_owner(uint32_t rank, uint32_t rank_count);

/* Whether it holds on all processes. All must call this, and each of the following. */
bool cluster_agree(bool holds);

/* Sends to the process `shift` places on, and receives from the one `shift` places back. */
GBytes *cluster_shift(unsigned shift, const void *bytes, size_t size);

/* Only these two processes take part. */
void cluster_send(unsigned target, const void *bytes, size_t size);
GBytes *cluster_receive(unsigned source);

/* Process 0 ends with the sums, or the maxima, over all processes. */
void cluster_sum(uint64_t *counts, size_t length);
void cluster_max(int64_t *numbers, size_t length);

/* Process 0, or every process, ends with the elements of all, in the order of the processes. */
void cluster_gather(GArray *array);
void cluster_share(GArray *array);

/* Every process ends with the elements of process 0. */
void cluster_broadcast(GArray *array);
