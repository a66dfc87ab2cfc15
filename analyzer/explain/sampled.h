/* What the samples add to a finding about a function. */
#pragma once

#include "analyzer/explain/telling.h"

/* Tells of its time in libraries, in inlined functions and off the CPU, if those are large. */
void tell_samples(const struct telling *telling, struct finding *finding,
                  const struct region *region);

/* For the end of a sentence that gives its time: "" unless that is an estimate. */
const char *estimate_mark(const struct region *region);
