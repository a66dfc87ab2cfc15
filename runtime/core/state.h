/* The rank's state file: records that live in a mapping, and so outlive the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/format/records.h"

/* Returns 0 or a negative error number; -EEXIST if this rank is being recorded already. */
long state_init(void);
const char *state_path(void);

/*
 * Reserves `count` zeroed records of `bytes` each, one after the other. Readers pass over a record
 * until it is published. If the file cannot grow, recording ends and the result is NULL.
 */
void *state_reserve(size_t bytes, size_t count);
void state_publish(void *record, enum record_kind kind);

void state_add_text(enum text_role role, const char *text);
