/* The header of every record that passes between the analyzer's stages, and the sorting of them. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

struct letter {
    uint32_t rank;      /* the addressee */
    uint32_t size : 24; /* in bytes, a multiple of 8, this header included */
    uint32_t kind : 8;
    uint64_t group;
    int64_t order;
};

static inline bool letter_precedes(const struct letter *first, const struct letter *second)
{
    return first->group != second->group ? first->group < second->group
                                         : first->order < second->order;
}

/* Copies the letters, sorted by rank, group and order. Letters that tie come in any order. */
void letters_sort(const char *letters, size_t size, char *sorted, GByteArray *scratch);
