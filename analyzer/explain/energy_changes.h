/* Energy in a comparison of runs. Nothing is said if none of them has any. */
#pragma once

#include "analyzer/compare/difference.h"
#include "analyzer/compare/scaling.h"
#include "analyzer/explain/document.h"

void tell_energy_difference(struct document *document, const struct difference *difference);
void tell_energy_scaling(struct document *document, const struct scaling *scaling);
