/* The answer of `waitline whatif`. */
#pragma once

#include <stdio.h>

#include "analyzer/explain/explanation.h"

GString *prediction_text(const struct explanation *explanation);
void prediction_write_json(FILE *out, const void *explanation);
