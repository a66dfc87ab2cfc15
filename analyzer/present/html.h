/*
 * The HTML report. Its first screen is plain HTML; the explorer below is drawn from embedded data.
 */
#pragma once

#include "analyzer/explain/overview.h"
#include "analyzer/present/explorer.h"

GString *report_html(const struct explorer *explorer, const struct overview *overview);
