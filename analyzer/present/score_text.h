/* The score, in the layout that users of Score-P know. */
#pragma once

#include "analyzer/score/estimates.h"

GString *score_text(const struct run *run, const struct estimates *estimates, bool by_region);
