/* A baseline is a JSON file that holds the digests of some runs. */
#pragma once

#include "analyzer/compare/digest.h"
#include "runtime/support/errors.h"

GString *baseline_text(const GPtrArray *digests);

/* Adds its runs to `digests`. */
bool baseline_read(const char *path, GPtrArray *digests, GError **error);
