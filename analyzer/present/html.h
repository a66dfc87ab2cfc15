/* The HTML report. Its first screen is plain HTML; the explorer below is drawn from embedded data.
 */
#pragma once

#include <jansson.h>

#include "analyzer/explain/overview.h"

GString *report_html(const struct analysis *analysis, const struct overview *overview,
                     bool shows_source);

/* The explorer's data, in the shape that share/report/data.d.ts describes. Its size is bounded. */
json_t *explorer_json(const struct analysis *analysis, bool shows_source);

/* Its parts that have files of their own. `shown` maps each node to its place in the explorer's
 * tree. */
json_t *explorer_tree_json(const struct analysis *analysis, const struct calltree *tree,
                           const GArray *values, uint32_t *shown);
json_t *explorer_sources_json(const struct analysis *analysis);
