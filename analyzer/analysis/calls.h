/* The MPI calls by the place that makes them, whatever the call path to that. */
#pragma once

#include "analyzer/analysis/analysis.h"

struct call_place {
    const char *function; /* its full name */
    const char *file;     /* these two are "" and 0 if the line is not known */
    uint32_t line;
    const struct region *call; /* named "allreduce / MPI_Bcast" where the line calls a package */
    uint32_t node;             /* one of its call paths */
};

struct call_row {
    uint32_t place;
    uint32_t rank;
    double visits;
    double seconds; /* with that of its file I/O */
    double waiting_seconds;
};

typedef struct calls {
    GArray *places;       /* by file, line, function and call */
    struct ledger *rows;  /* by place and rank */
    GHashTable *indirect; /* the regions with such names, by name */
} Calls;

struct calls calls_of(const struct analysis *analysis);
void calls_deinit(struct calls *calls);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calls, calls_deinit)

static inline const struct call_place *calls_place(const struct calls *calls, uint32_t index)
{
    return &g_array_index(calls->places, struct call_place, index);
}
