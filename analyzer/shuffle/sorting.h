/* The head that every record in a shuffle starts with, and the sorting of a block of records. */
#pragma once

#include "runtime/support/loops.h"

struct record_head {
    uint32_t rank;      /* whose owner reads it */
    uint32_t size : 24; /* in bytes, a multiple of 8, this header included */
    uint32_t kind : 8;
    uint64_t group;
    int64_t order;
};

static inline bool record_precedes(const struct record_head *first,
                                   const struct record_head *second)
{
    return first->group != second->group ? first->group < second->group
                                         : first->order < second->order;
}

/* Copies the records, sorted by rank, group and order. Records that tie come in any order. */
void records_sort(const char *records, size_t size, char *sorted, GByteArray *scratch);
