/* How often each call path is entered, on the main threads of all ranks. */
#pragma once

#include "analyzer/passes/pass.h"

struct path_count {
    uint64_t key; /* these two: see path_keys */
    uint64_t parent_key;
    uint32_t region;
    uint32_t depth;
    uint32_t ranks; /* that enter it */
    bool has_io;    /* in it or below it */
    uint64_t fewest;
    uint64_t most;
    /* The rest is of the first of those ranks. */
    uint32_t rank;
    int64_t first_entry;
    int64_t last_entry;
    int64_t longest_gap; /* between two entries */
    int64_t ns;          /* with all that it calls */
};

/* Of struct path_count, by key. All processes must call this, and each gets the whole. */
GArray *census_take(const struct pass_input *input, const uint64_t *keys);
