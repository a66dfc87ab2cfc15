/*
 * What the helper tells the runtime about a filter. Names, debug information and patterns stay out
 * of the measured process: it only learns which addresses and MPI functions are excluded.
 */
#pragma once

#include <stdint.h>

/* The ELF note in which `waitline --filter` leaves a filter's text. */
#define FILTER_NOTE_OWNER "Waitline"
enum { FILTER_NOTE_TYPE = 1, MAX_MPI_FUNCTIONS = 1024 };

struct function_verdict {
    uint64_t offset;
    uint32_t size;
    uint32_t excluded;
};

/* The functions are sorted by offset. Two strings follow: a warning, and the unmatched rules. */
struct verdicts {
    uint32_t failed;
    uint32_t others_excluded; /* for code without a symbol, or for the one name asked about */
    uint32_t function_count;
    uint32_t unused;
    uint8_t mpi_excluded[MAX_MPI_FUNCTIONS];
    struct function_verdict functions[];
};
