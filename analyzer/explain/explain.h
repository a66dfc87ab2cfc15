/* Explains an analysis. */
#pragma once

#include "analyzer/explain/explanation.h"

/* The explanation refers to the analysis. */
struct explanation *explain(const struct analysis *analysis);
