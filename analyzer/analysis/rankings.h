/* The lists that several presentations show, each with its largest entry first. */
#pragma once

#include "analyzer/analysis/analysis.h"

struct ranked {
    const void *item;
    double weight;
    const char *name; /* settles ties */
};

void rankings_sort(GArray *ranking);

/* Of regions, by their time on the rank that has most. */
GArray *rank_functions(const struct analysis *analysis);
GArray *rank_sampled_functions(const struct samples *samples);

/* A file's use by all ranks together. Its times include those of the buffered calls. */
struct file_total {
    struct file_use sum;
    uint32_t ranks;
    uint32_t slowest_rank;
    double slowest_seconds;
    double longest[IO_DIRECTIONS]; /* of any one rank: ranks work side by side, so rates use this */
};

/* Of struct file_total, by the slowest rank's time. The paths are the analysis's. */
GArray *rank_files(const struct analysis *analysis);

/* The same for all files as one, whose path is NULL. */
struct file_total all_files(const struct analysis *analysis);

/* In bytes a second, as rate_definition has it; 0 if none were moved. */
static inline double file_rate(const struct file_total *file, enum io_direction direction)
{
    return file->longest[direction] > 0
               ? (double)file->sum.bytes[direction] / file->longest[direction]
               : 0;
}

/* Of struct sampled_line, summed over the ranks, with all that a line calls of libraries and MPI.
 */
GArray *rank_lines(const struct samples *samples);

/*
 * Of regions, by their time on all ranks: what a function, which may be of either tree, calls of
 * libraries. With one of its lines, what that calls of those, of MPI and of I/O.
 */
GArray *rank_callees(const struct samples *samples, const struct region *function,
                     const struct sampled_line *line);

struct usage_total {
    const struct usage *largest; /* NULL if usage was not measured */
    double mean_bytes;
    double mean_peak_bytes;
    double node_share; /* of its ranks' peaks, on the node where that is most */
    double cpu_share;
};

struct usage_total usage_total(const struct analysis *analysis);
