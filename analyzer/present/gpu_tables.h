/* Kernels and copies as text, CSV and JSON. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/analysis.h"
#include "analyzer/present/json_values.h"

/* These two append nothing if the run has no GPU. */
void append_gpu_work(GString *text, const struct analysis *analysis);
void append_gpu_use(GString *text, const struct analysis *analysis);

void write_gpu_csv(FILE *out, const struct analysis *analysis);

/* null if the run has no GPU. */
json_t *gpu_use_json(const struct analysis *analysis);
json_t *gpu_row_json(const struct run *run, const struct gpu_row *row);
