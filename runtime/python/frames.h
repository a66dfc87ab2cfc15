/* The calling thread's Python frames. It takes no lock, and calls nothing of the interpreter. */
#pragma once

#include "runtime/python/code.h"

enum { MOST_PYTHON_FRAMES = 96 };

struct python_frames {
    uintptr_t thread_id; /* as pthread_self has it */
    uintptr_t state;     /* the interpreter's for that thread, when it was last seen */
    size_t count;
    bool is_cut; /* there are more, further out */
    struct python_frame {
        struct python_line *line;
        uintptr_t position; /* within the frame of the native call that runs it; 0 if not known */
    } list[MOST_PYTHON_FRAMES]; /* innermost first */
    struct code_cache codes;
    struct reader reader;
};

/*
 * Leaves none if they make no sense, as while one is being linked. `is_at_rest` tells that the
 * thread is within a call that the interpreter has made, and not interrupted by a signal.
 */
void python_frames_read(struct python_frames *frames, bool is_at_rest);
