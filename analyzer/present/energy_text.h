/* A run's energy for people: in text, and in the report's page. */
#pragma once

#include "analyzer/analysis/analysis.h"

/* A paragraph that starts with the lead, and the nodes if there are several. */
void append_energy(GString *text, const char *lead, const struct analysis *analysis);

/* These two add a section, if there is more to say than "not measured". */
void append_energy_section(GString *text, const struct analysis *analysis);
void append_energy_html(GString *html, const struct analysis *analysis);
