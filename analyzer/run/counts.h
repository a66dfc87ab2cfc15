/* What the counters of `--counters` counted over time. */
#pragma once

#include "analyzer/run/selection.h"
#include "analyzer/shuffle/ledger.h"
#include "runtime/format/records.h"

/* On one thread. */
struct counted_spell {
    struct time_span span;
    uint64_t counts[MAX_COUNTERS];
};

struct counts {
    GPtrArray *names;
    struct ledger *spells; /* by rank */
};

static inline void counts_init(struct counts *counts)
{
    *counts = (struct counts){g_ptr_array_new_with_free_func(g_free),
                              ledger_create(sizeof(struct counted_spell), NULL)};
}

static inline void counts_deinit(struct counts *counts)
{
    g_ptr_array_unref(counts->names);
    ledger_destroy(counts->spells);
}

/* The index of a counter, or -1. */
static inline int counts_find(const struct counts *counts, const char *name)
{
    unsigned index;
    return g_ptr_array_find_with_equal_func(counts->names, name, g_str_equal, &index) ? (int)index
                                                                                      : -1;
}
