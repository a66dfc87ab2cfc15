/* A run's energy for programs: as JSON, as CSV, and for the report's chart. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/energy.h"
#include "analyzer/compare/difference.h"
#include "analyzer/present/json_values.h"

/* Of the whole run, and of one node with its power over time. */
json_t *energy_json(const struct analysis *analysis, const struct energy *energy);
json_t *node_energy_json(const struct analysis *analysis, const struct node_energy *own);

void energy_write_csv(FILE *out, const struct analysis *analysis);

/* For each bin the least, mean and most power of a node, or null. It is empty without counters. */
json_t *power_bands_json(const struct analysis *analysis, int64_t from, int64_t bin_ns, int bins);

/* null unless the runs' energy can be compared. */
json_t *energy_difference_json(const struct difference *difference);
