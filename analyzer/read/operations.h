/*
 * Follows MPI operations from their start to their end. The events of a call are held until it is
 * left, and a request's start until its end is known.
 */
#pragma once

#include "analyzer/read/reader.h"

void operations_begin_rank(struct reader *reader);

/* Also hands on the requests that have only one end. */
void operations_end_rank(struct reader *reader);

/* For one that belongs to no call. */
void operations_take(struct reader *reader, const struct operation *operation);

/* For the pending ones of the MPI call that is being left. */
void operations_leave_call(struct reader *reader, const struct frame *frame);
