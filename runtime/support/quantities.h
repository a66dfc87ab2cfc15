/*
 * Sizes, times and numbers as a user writes them. It needs libc alone, so the runtime has it too.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BLANKS " \t\r\n"

/* "64MB", "1.5g": binary units in any case. */
bool size_parse(const char *text, uint64_t *bytes);

/* "2", "0.25s", "10 us". */
bool seconds_parse(const char *text, uint64_t *ns);

/* Returns what follows it and its blanks, or NULL. Digits past 16 million are left unread. */
const char *whole_number_read(const char *text, uint32_t *number);
