/* What a trace's definitions tell of GPUs. */
#pragma once

#include "analyzer/read/definitions.h"
#include "analyzer/run/run.h"

/* Once the trace has its locations and regions, and the run its ranks. */
void stream_definitions_adopt(struct trace *trace, struct raw_definitions *raw, struct run *run);
