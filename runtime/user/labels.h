/* Texts that a program hands in once, and later names by a handle or a number. */
#pragma once

#include <stdint.h>

struct label {
    uint32_t number; /* from 1 */
    char text[];
};

/* The same one for the same text, for as long as the process lives. Each may return NULL. */
const struct label *label_keep(const char *text);
const struct label *label_numbered(uint32_t number);
