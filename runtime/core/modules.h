/*
 * The executable and shared libraries that hold recorded code. Code is known by module and offset.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/records.h"
#include "runtime/format/verdicts.h"

struct module {
    struct module_record *record;
    bool is_program;
    bool has_filter_note;
    bool has_verdicts; /* the filter was asked; `verdicts` is NULL if there is none */
    const struct verdicts *verdicts;
};

struct code_place {
    struct module *module; /* NULL for code that is in no file */
    uint64_t offset;
};

/* In the shelter. It takes none of the loader's locks, so a sample may call it. */
struct code_place module_find(uintptr_t address);

bool module_is_mpi(const struct module *module);

/* MPI's bindings and a language's own library, through which a program calls MPI and the kernel. */
bool module_passes_calls_on(const struct module *module);

struct module *module_of_program(void);

/* The path of a loaded library whose file name starts like this, or NULL. */
const char *module_loaded(const char *name_prefix);

/* Whether the program, or a library loaded with it, was linked by the wrapper. */
bool module_any_wrapped(void);

/* Whether one of those was linked with a compiler that has no hooks. */
bool module_any_wants_samples(void);

/* After dlclose, when addresses may come to mean other code. */
void modules_forget(void);
uint32_t modules_unload_count(void);
