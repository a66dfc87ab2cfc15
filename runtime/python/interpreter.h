/* The CPython that the process had loaded when recording began, if its stacks can be read. */
#pragma once

#include "runtime/core/modules.h"
#include "runtime/python/layouts.h"
#include "runtime/system/sys.h"

struct python {
    bool is_followed;
    bool is_program; /* it is followed, and not embedded in one that starts and ends it at will */
    unsigned minor;
    struct python_layout layout;
    uintptr_t runtime;
    uintptr_t code_type;
    uintptr_t loop;              /* the function that runs bytecode */
    const struct module *module; /* NULL if it is linked into another program */
};

extern __attribute__((visibility("hidden"))) struct python python;

/* In the shelter. An interpreter that cannot be followed gets a note. */
void python_init(void);
