/*
 * One stack out of a thread's native frames and its Python frames, as its author thinks of it: the
 * interpreter is left out, an import is one frame, and a package is entered by a name.
 */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/python/natives.h"

enum { MOST_JOINED_NATIVES = 96 };

struct joined_stack {
    size_t count;
    const struct joined_frame {
        struct python_line *line; /* NULL for a native frame */
        size_t native;            /* then its index */
    } * frames;                   /* innermost first; they last until the thread's next join */
};

enum join_option {
    JOIN_AT_REST = 1 << 0, /* see python_frames_read */
    JOIN_BRIEFLY = 1 << 1, /* without the native frames within a package */
};

/*
 * For a busy thread, with its native frames from the innermost. At the limit they count as cut
 * short. The stack is empty if there is no memory.
 */
struct joined_stack python_join(struct thread *thread, const struct native_frame *natives,
                                size_t count, unsigned options);
