/* Notes on another tool's data: what was left out of it, and what had to be guessed. */
#pragma once

#include "analyzer/explain/notes.h"
#include "analyzer/run/run.h"

void explain_foreign(const struct run *run, struct notes *notes);
