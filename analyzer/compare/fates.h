/* What became of the base's findings. */
#pragma once

#include "analyzer/compare/roster.h"

enum fate { FATE_GONE, FATE_STAYS, FATE_NEW };

struct finding_fate {
    const struct digest_finding *finding; /* the base's, unless it is new */
    enum fate fate;
};

/*
 * Of the findings that most runs of a side have. Sets `promised_seconds` to the gain of those that
 * are gone, or to NAN if that is not known.
 */
GArray *fates_list(const struct roster *roster, unsigned split, double *promised_seconds);
