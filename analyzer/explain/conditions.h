/* Warns where runs that are compared were not made alike. */
#pragma once

#include "analyzer/compare/roster.h"
#include "analyzer/explain/document.h"

/* `expected` has a bit for each enum condition that may differ. `warnings` are added too. */
void note_conditions(struct document *document, const struct roster *roster, unsigned expected,
                     const GPtrArray *warnings);

/* That of the last run, or else where that was read from. */
const char *program_of(const struct roster *roster);
