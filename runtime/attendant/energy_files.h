/* The energy counters that sysfs offers: Cray's pm_counters, or else RAPL's under powercap. */
#pragma once

#include "runtime/attendant/energy_plan.h"
#include "runtime/attendant/energy_tally.h"

/* The files of one part of the node. */
struct file_counter {
    struct energy_tally tally;
    uint64_t unit_microjoules;
    char *paths[MOST_DIALS];
};

struct energy_files {
    struct file_counter counters[MOST_FILE_COUNTERS];
    unsigned count;
};

/* Describes each part that it finds in the next of MOST_FILE_COUNTERS zeroed records. */
void energy_files_init(struct energy_files *files, const char *root,
                       struct energy_record *const *records);
void energy_files_deinit(struct energy_files *files);

/* A part is counted only when all its files can be read. */
void energy_files_read(struct energy_files *files, struct clock_reading now);
