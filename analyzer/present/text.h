/* The analysis and the score as text for a terminal. */
#pragma once

#include "analyzer/explain/overview.h"
#include "analyzer/measure/estimates.h"

GString *analysis_text(const struct analysis *analysis);
GString *report_text(const struct analysis *analysis, const struct overview *overview);
GString *score_text(const struct analysis *analysis, const struct estimates *estimates,
                    bool by_region);

/* The parts that the report's text shares. */
void append_findings(GString *text, const struct analysis *analysis);
void append_notes(GString *text, const struct analysis *analysis);
char *efficiency_text(const struct efficiency *efficiency);
