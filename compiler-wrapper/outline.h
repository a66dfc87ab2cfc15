/*
 * What GCC knows of a source's functions before it inlines any: their cost, their loops and their
 * calls. It is read from the dumps of a compilation that stops after the early optimisations.
 */
#pragma once

#include "compiler-wrapper/command.h"

struct outline_call {
    char *name;
    struct outline_function *callee; /* NULL if the source does not define it */
    double frequency;                /* for each call of the caller; 0 on a cold path */
    bool is_in_loop;
    bool is_instruction; /* a built-in function, such as __builtin_expect */
    unsigned symbol;     /* GCC's number for the callee */
};

struct outline_function {
    char *name;    /* as GCC's exclude list is matched against it; NULL if GCC made the function */
    char *file;    /* NULL if it has no statement */
    double cycles; /* estimated, without its callees' */
    unsigned size; /* in GCC's instructions, likewise */
    bool is_inlinable;
    bool is_always_inlined; /* its calls are gone before they could be listed */
    bool is_open_ended;     /* it has a loop or a copy of great or unknown length */
    GArray *calls;
};

/* The flags that make GCC print the dumps. */
void outline_add_flags(GPtrArray *words);

/* A list that owns its functions. */
GPtrArray *outline_new(void);

/* Adds those of one source. Text that is not understood leaves a function not inlinable. */
void outline_read(GPtrArray *functions, char *dumps);
