/* Proposes a filter from what a run showed. */
#pragma once

#include "analyzer/score/estimates.h"

/*
 * A filter file for the tiny, frequent functions; for a run with samples and no hooks, one that
 * keeps what matters.
 */
GString *propose_filter(const struct run *run, const struct estimates *estimates, unsigned *count);
