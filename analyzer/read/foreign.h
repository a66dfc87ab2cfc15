/* The definitions that only other tools' traces have, and the ways in which theirs differ. */
#pragma once

#include "analyzer/read/definitions.h"
#include "analyzer/run/classify.h"
#include "analyzer/run/run.h"

struct habits foreign_habits(const struct raw_definitions *raw);

/* Once the trace has its locations and regions. */
void foreign_adopt(struct trace *trace, const struct raw_definitions *raw, struct run *run);
