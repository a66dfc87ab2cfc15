/*
 * What the writer and the analyzer do when memory runs out: they say so, remove their temporary
 * folders and exit with status 1. Finishing an experiment can stop at any point, so nothing is
 * lost.
 *
 * allocator.c brings every failed allocation here, whichever library made it.
 */
#pragma once

#include <stdint.h>

/* Call it first in main. */
void shortage_init(void);

/* The lower of `ulimit -v` and `ulimit -d`, or UINT64_MAX. */
uint64_t shortage_limit_bytes(void);

_Noreturn void shortage_exit(void);

/* Prints to stderr, unless the program has its own. It must not allocate, and may precede main. */
void shortage_tell(const char *reason);

/* The path must stay valid until it is forgotten. For the main thread only. */
void shortage_note_temporary(const char *folder);
void shortage_forget_temporary(const char *folder);
