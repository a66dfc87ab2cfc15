/*
 * The functions that CUDA's compiler and headers put between the program and the API. Among them is
 * one with each kernel's own name. A call's place is the first that lies outside them.
 */
#pragma once

#include "runtime/writer/summary.h"

/* Adds the rank's kernels to a set of strings, which owns them. */
void gpu_stubs_note_kernels(GHashTable *kernels, const struct summary *summary);

bool gpu_is_stub(GHashTable *kernels, const char *linkage);

/* Of struct source_frame: takes off the innermost, for as long as those are inlined stubs. */
void gpu_stubs_trim(GHashTable *kernels, GArray *frames);

/* Once the regions have names: marks the stubs among them as plumbing. */
void gpu_stubs_mark(GHashTable *kernels, struct summary *summary);

char *gpu_kernel_name(const char *linkage);
