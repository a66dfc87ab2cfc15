/*
 * The entries of a module's PLT. Some stand for a function's address, and so reach the source
 * hooks: those of indirect functions, and of library functions whose address a program takes. The
 * others are imports, which are only called.
 */
#pragma once

#include <libelf.h>

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

struct plt_entry {
    uint64_t offset;
    uint64_t size;
    uint64_t target;  /* the function or its resolver; 0 if it is in another module */
    const char *name; /* NULL if only the resolver is known */
    bool is_import;   /* its slot in the GOT is listed too, with no size */
};

/* Of struct plt_entry. The names live as long as `elf`. */
GArray *plt_entries(Elf *elf);
