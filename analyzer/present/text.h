/* The analysis as text for a terminal. */
#pragma once

#include "analyzer/explain/explanation.h"

GString *analysis_text(const struct explanation *explanation);

/* The parts that the report's text shares. */
void append_findings(GString *text, const struct explanation *explanation);
void append_notes(GString *text, const struct explanation *explanation);
char *efficiency_text(const struct analysis *analysis);
