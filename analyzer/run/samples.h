/*
 * What sampling found: time by call path, by function and by source line. All are estimates. Only
 * the call paths lead into libraries; elsewhere that time is the calling function's, and its
 * line's.
 */
#pragma once

#include "analyzer/run/calltree.h"
#include "analyzer/run/programs.h"
#include "analyzer/run/values.h"
#include "runtime/format/records.h"

struct sampled_line {
    uint32_t region;
    uint32_t line;
    const char *file; /* interned */
    uint32_t rank;
    uint32_t holder; /* the function with that line; `region` may be an MPI or I/O call there */
    const struct region *callee; /* that call, or the library's function that it calls, or NULL */
    double seconds;
};

struct sampled_function {
    struct spread time; /* of each rank's threads together */
    double seconds;
    double cpu_seconds; /* not known for an MPI or I/O call */
    double classes[INSTRUCTION_CLASSES];
    uint64_t counters[MAX_COUNTERS];
};

/* Its regions and nodes are those of a tree of its own. */
struct samples {
    struct calltree tree;
    struct ledger *values; /* of struct value: exclusive time */
    struct ledger *lines;  /* by region, rank, file, line and callee */
    GArray *places;        /* the same for all ranks together; by file, line, holder and callee */
    GArray *functions;     /* by region */
    uint64_t count;
    uint64_t working_count; /* outside MPI */
    double seconds;
    double classes[INSTRUCTION_CLASSES];
};

struct samples *samples_create(void);
void samples_destroy(struct samples *samples);

void samples_add_line(struct samples *samples, struct sampled_line line);

struct sampled_function *samples_function_to_fill(struct samples *samples,
                                                  const struct region *region);

/* After samples_finish. */
static inline const struct sampled_function *samples_function(const struct samples *samples,
                                                              const struct region *region)
{
    return &g_array_index(samples->functions, struct sampled_function, region->id);
}

/* Joins the lines that are alike and fills in the spreads, once all ranks have been added. */
void samples_finish(struct samples *samples, const struct programs *programs, uint32_t rank_count);

/* NULL if the samples do not have this function of another tree. */
const struct sampled_function *samples_find_function(const struct samples *samples,
                                                     const struct region *region);

static inline double classified_seconds(const double classes[INSTRUCTION_CLASSES])
{
    return classes[INSTRUCTION_SCALAR] + classes[INSTRUCTION_VECTOR] + classes[INSTRUCTION_MEMORY] +
           classes[INSTRUCTION_OTHER];
}
