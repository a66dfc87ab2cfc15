/* The first screen of the report, as text. */
#pragma once

#include "analyzer/explain/overview.h"

GString *report_text(const struct explanation *explanation, const struct overview *overview);
