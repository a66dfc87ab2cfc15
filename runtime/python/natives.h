/* What a native function is to someone who writes Python. */
#pragma once

#include "runtime/python/lines.h"

enum native_role {
    NATIVE_PLAIN,       /* it is shown as in any program */
    NATIVE_LOOP,        /* it runs Python frames, which stand for it */
    NATIVE_INTERPRETER, /* or what leads a call to C: it is left out */
    NATIVE_LEFT_OUT,    /* for a reason that has nothing to do with Python */
    NATIVE_PACKAGE,     /* of an installed extension module */
    NATIVE_METHOD,      /* likewise, and Python calls it by a name */
};

struct native_frame {
    uintptr_t position; /* its stack pointer */
    enum native_role role;
    struct python_line *entry; /* the name of the method, or else of the package */
};

/* In the shelter, for a function that is on the calling thread's stack. */
struct native_frame native_frame_of(uintptr_t function, uintptr_t position);
