/* The calling thread's Python frames. It takes no lock, and calls nothing of the interpreter. */
#pragma once

#include "runtime/python/code.h"

/* A deeper stack keeps its two ends, with a frame without a line for what lies between. */
enum { FRAMES_AT_AN_END = 48, MOST_PYTHON_FRAMES = 2 * FRAMES_AT_AN_END + 1 };

struct python_frames {
    uintptr_t thread_id; /* as pthread_self has it */
    uintptr_t state;     /* the interpreter's for that thread, when it was last seen */
    size_t count;
    size_t inner_count; /* of the frames within the gap; all of them if there is none */
    bool is_cut;        /* the outer end was too far away, so the gap is the last */
    struct python_frame {
        struct python_line *line;
        uintptr_t position; /* within the frame of the native call that runs it; 0 if not known */
    } list[MOST_PYTHON_FRAMES]; /* innermost first */
    size_t seen_count;
    struct seen_frame {
        uintptr_t address;
        uintptr_t position;
    } seen[2 * FRAMES_AT_AN_END]; /* the outer half is a ring */
    struct code_cache codes;
    struct reader reader;
};

/*
 * Leaves none if they make no sense, as while one is being linked. `is_at_rest` tells that the
 * thread is within a call that the interpreter has made, and not interrupted by a signal.
 */
void python_frames_read(struct python_frames *frames, bool is_at_rest);
