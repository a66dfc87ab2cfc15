/*
 * The HTML report. Its first screen is plain HTML; the explorer below is drawn from embedded data.
 */
#pragma once

#include "analyzer/explain/overview.h"

GString *report_html(const struct explanation *explanation, const struct overview *overview,
                     bool shows_source);
