/* What the annotations of Kokkos and NVTX change in the names of a rank's regions. */
#pragma once

#include "runtime/writer/summary.h"

/* Kokkos names a kernel without a label by its functor's type, mangled. Any other stays. */
char *annotations_kernel_name(const char *label);

/*
 * Marks the functions through which Kokkos and NVTX pass a kernel or a range on, so that their time
 * goes to its label. The regions must have their names.
 */
void annotations_mark_plumbing(struct summary *summary);
