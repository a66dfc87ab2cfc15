/* Finds the machine's faults. There are none where the kernel told nothing of the threads. */
#pragma once

#include "analyzer/run/faults.h"

/* `values` holds the profile's and the passes', by rank. */
void machine_faults_find(const struct run *run, const struct ledger *values,
                         struct machine_fault faults[FAULT_COUNT]);
void machine_faults_deinit(struct machine_fault faults[FAULT_COUNT]);
