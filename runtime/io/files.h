/* The files that the program uses, and the one way in which a call on them is recorded. */
#pragma once

#include "runtime/core/thread.h"

struct file;

/* In the shelter. NULL for what is no file of the program's. */
struct file *file_named(const char *absolute_path);

uint32_t file_id(const struct file *file);

/* Adds one call that has ended, to the file's totals, the profile and the trace. */
void file_add_call(struct thread *thread, struct file *file, enum io_direction direction,
                   uint64_t bytes, uint64_t start_ticks, uint64_t end_ticks);

/* The region of such a call, or NULL. */
struct region *file_region(struct file *file, enum io_direction direction);

/* Whether a call of this length may merge with others in the trace. */
bool file_call_is_quick(uint64_t ticks);
