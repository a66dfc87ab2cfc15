/* Notes on what was missing, left out, estimated or changed, so that no figure misleads. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/explain/notes.h"

void explain_crowding(const struct run *run, struct notes *notes);
void explain_limits(const struct analysis *analysis, struct notes *notes);
