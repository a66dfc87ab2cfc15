/* What each of a few sites loses in each block of steps. */
#pragma once

#include "analyzer/steps/comparisons.h"

enum loss_measure {
    LOSS_IS_TIME,      /* all of its time */
    LOSS_IS_LEAD,      /* that of one rank beyond the mean */
    LOSS_IS_IMBALANCE, /* that of the slowest thread in each block beyond the mean */
};

struct loser {
    struct site_key site;
    enum loss_measure measure;
    uint32_t rank; /* for LOSS_IS_LEAD */
};

/*
 * For each loser, the nanoseconds before the first block, in each block, and after the last.
 * Process 0 gives the losers and gets the result; all must call this.
 */
double *losses_by_block(const struct pass_input *input, const struct steps *steps, GArray *losers);
