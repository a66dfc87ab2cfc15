/* Which file a descriptor stands for. The kernel is asked, however the program came by it. */
#pragma once

#include "runtime/io/files.h"

enum { MOST_DESCRIPTORS = 1 << 16 };

#define NO_FILE ((struct file *)1)

extern __attribute__((visibility("hidden"))) struct file *last_files[MOST_DESCRIPTORS];

/* Without asking the kernel: what it was when last asked, which may be NO_FILE; NULL if unknown. */
static inline struct file *descriptor_last_file(int descriptor)
{
    return (unsigned)descriptor < MOST_DESCRIPTORS
               ? __atomic_load_n(&last_files[descriptor], __ATOMIC_RELAXED)
               : NO_FILE;
}

/* For a busy thread. NULL for what is no ordinary file of the program's. */
struct file *file_of_descriptor(int descriptor);

/* The descriptors are about to mean something else, or have just come to. For any thread. */
void descriptors_forget(unsigned first, unsigned last);

/* Counts the calls of descriptors_forget. */
uint32_t descriptors_changes(void);
