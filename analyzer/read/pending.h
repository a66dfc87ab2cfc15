/* The events of the open MPI calls, which are held until their call is left. */
#pragma once

#include "analyzer/read/reader.h"

/* The place for the next pending operation, which is not yet counted. */
static inline struct operation *pending_next(struct reader *reader)
{
    if (G_UNLIKELY(reader->pending_count == reader->pending->len))
        g_array_set_size(reader->pending, reader->pending_count + 1);
    return &g_array_index(reader->pending, struct operation, reader->pending_count);
}

/* For a meeting, or an event on a window. Outside MPI it is dropped. */
static inline void pending_hold(struct reader *reader, const struct event *event)
{
    if (!reader->draft || !frame_is_mpi(reader->top))
        return;
    reader->last_access_stamp = MAX(reader->now * STAMPS_PER_NS, reader->last_access_stamp + 1);
    *pending_next(reader) = (struct operation){.event = *event, .stamp = reader->last_access_stamp};
    reader->pending_count++;
}
