/* A run's energy in words. */
#pragma once

#include "analyzer/analysis/energy.h"
#include "analyzer/explain/words.h"

/* "1.25 kJ" and "340 W"; "-" for NAN. */
struct phrase joules_text(double joules);
struct phrase watts_text(double watts);

/* For a bit for each part: "packages and memory". */
char *energy_parts_text(uint32_t parts);

/* "1.25 kJ, at a mean of 340 W", or "not measured". */
char *energy_brief(const struct energy *energy);

/* What the figures cover, what they lack, and what is estimated. It may be empty. */
char *energy_remarks(const struct analysis *analysis, const struct energy *energy);
