/* What the kernel's scheduler gave each thread, and the cores that it was allowed. */
#pragma once

#include "analyzer/shuffle/ledger.h"
#include "runtime/format/records.h"

struct core_set {
    uint64_t words[CPU_MASK_WORDS];
};

/* Over the recorded time between MPI_Init and MPI_Finalize, or all of it without MPI. */
struct core_time {
    uint32_t thread;
    uint32_t node_cores; /* that the job may use on its host; 0 if not known */
    const struct core_set *cores;
    double seconds; /* that the others are parts of */
    double cpu_seconds;
    double ready_seconds;         /* it was ready to run, and had no core */
    double working_ready_seconds; /* so much of that, at least, lay outside recorded MPI calls */
    double loop_seconds; /* that a fixed loop took on its core; 0 if it ran too seldom to tell */
};

struct core_times {
    struct ledger *threads; /* by rank and thread; only those of which the kernel told */
    GHashTable *core_sets;
};

void core_times_init(struct core_times *core_times);
void core_times_deinit(struct core_times *core_times);

/* Keeps a copy of the cores. Equal sets then have one address. */
void core_times_add(struct core_times *core_times, uint32_t rank, struct core_time core_time);

uint32_t core_set_count(const struct core_set *set);
bool core_set_is_within(const struct core_set *part, const struct core_set *whole);
void core_set_add(struct core_set *set, const struct core_set *more);

/* As the kernel lists them: "0-3,8". */
char *core_set_text(const struct core_set *set);
