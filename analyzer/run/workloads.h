/* What each rank did: its time and calls in its program's longest functions, and its traffic. */
#pragma once

#include "analyzer/run/run.h"

enum { COMPARED_FUNCTIONS = 24 };

struct workload {
    float seconds[COMPARED_FUNCTIONS]; /* on its slowest thread */
    float visits[COMPARED_FUNCTIONS];
    float other_seconds; /* computing in all other functions */
    double bytes_sent;   /* these two: outside collectives, whose roots differ anyway */
    double bytes_received;
};

struct program_workload {
    const struct region *functions[COMPARED_FUNCTIONS]; /* longest first; the rest is NULL */
    struct workload usual; /* the lower median of each time and count */
};

struct workloads {
    struct workload *ranks;
    struct program_workload *programs;
};

struct workloads workloads_of(const struct run *run, const struct ledger *values);
void workloads_deinit(struct workloads *workloads);

double workload_seconds(const struct workload *workload);
