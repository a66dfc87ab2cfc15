/* The answer of `waitline scaling`. */
#pragma once

#include "analyzer/compare/scaling.h"
#include "analyzer/explain/document.h"

struct document *explain_scaling(const struct scaling *scaling, const GPtrArray *warnings);
