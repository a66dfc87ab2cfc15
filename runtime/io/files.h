/* The files that the program uses, and the one way in which a call on them is recorded. */
#pragma once

#include "runtime/core/thread.h"

struct file;

/* Of all files, by direction. */
extern uint64_t io_bytes[IO_DIRECTIONS];

/* For a busy thread. NULL for what is no ordinary file of the program's. */
struct file *file_named(const char *absolute_path);
struct file *file_of_descriptor(int descriptor);

/* The descriptors are about to mean something else, or have just come to. Any thread may call this.
 */
void descriptors_forget(unsigned first, unsigned last);

/* Adds one call that has ended, to the file's totals, the profile and the trace. */
void file_add_call(struct thread *thread, struct file *file, enum io_direction direction,
                   uint64_t bytes, uint64_t start_ticks, uint64_t end_ticks);

/* The region of such a call, or NULL. */
struct region *file_region(struct file *file, enum io_direction direction);
