/* The rank's state file: records that live in a mapping, and so outlive the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/format/records.h"

/* Returns a descriptor of the file, which the caller closes, or a negative error number. */
int state_init(void);

/* Once no other thread is left, and nothing more is to be recorded. */
void state_detach(void);

/*
 * Reserves `count` zeroed records of `bytes` each, one after the other. Readers pass over a record
 * until it is published. If the file cannot grow, recording ends and the result is NULL.
 */
void *state_reserve(size_t bytes, size_t count);
void state_publish(void *record, enum record_kind kind);

/* Reserves one, and tells where in the file it is. */
void *state_reserve_placed(size_t bytes, uint64_t *offset);

void state_add_text(enum text_role role, const char *text);
