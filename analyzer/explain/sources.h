/* The source files of the hot functions, and a sentence on those that were not found. */
#pragma once

#include "analyzer/explain/explanation.h"

/* Fills in the explanation's `listings` and `missing_sources`. */
void explain_sources(struct explanation *explanation, struct source_search *search);

/* Whether it was found, and is not some namesake of the function's file. */
bool source_file_fits(const struct source_file *file, const struct region *function);
