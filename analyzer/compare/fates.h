/* What became of the base's findings. */
#pragma once

#include "analyzer/compare/roster.h"

enum fate { FATE_GONE, FATE_STAYS, FATE_NEW };

struct finding_fate {
    const struct digest_finding *finding; /* the new side's, unless it is gone */
    enum fate fate;
};

/* Not if only some runs have a whole trace, since the others cannot show most findings. */
bool fates_can_be_told(const struct roster *roster);

/*
 * Of the findings that most runs of a side have. Sets `promised_seconds` to the gain of those that
 * are gone, or to NAN if that is not known.
 */
GArray *fates_list(const struct roster *roster, unsigned split, double *promised_seconds);
