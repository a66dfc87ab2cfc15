/* The answer of `waitline diff`. */
#pragma once

#include "analyzer/compare/difference.h"
#include "analyzer/explain/document.h"

struct document *explain_difference(const struct difference *difference, const GPtrArray *warnings);

/* "added", "was old_name", "with helper", or nothing. */
char *change_remark(const struct function_change *change);

/* Whether the gain that the findings promised is the one measured, within the noise or a quarter.
 */
bool promise_is_kept(const struct difference *difference);
