/* What each kind of record must look like before a reader trusts it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/format/records.h"

struct record_layout {
    size_t size; /* of the part before the strings or the list */
    int strings;
    bool has_id; /* right after the header */
};

extern const struct record_layout record_layouts[RECORD_KIND_COUNT];

static inline uint32_t record_id(const void *record)
{
    return *(const uint32_t *)((const struct record *)record + 1);
}

/* Its kind must be a known one. Texts of a fixed length are given an end. */
bool record_is_sound(struct record *record);
