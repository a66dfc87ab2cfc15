#include "analyzer/compare/energy_means.h"

#include <math.h>

struct energy_mean energy_mean_of(const struct roster *roster, unsigned first, unsigned end)
{
    struct energy_mean mean = {NAN, NAN, NAN, NAN, NAN, &roster_digest(roster, first)->energy};
    FOR_EACH (const struct digest, digest, roster->digests)
        if (!energy_uses_are_alike(mean.first, &digest->energy))
            return mean;
    double joules = 0;
    double seconds = 0;
    for (unsigned run = first; run < end; run++) {
        const struct energy_use *use = &roster_digest(roster, run)->energy;
        joules += use->joules;
        seconds += use->seconds;
        mean.least_joules = fmin(mean.least_joules, use->joules);
        mean.most_joules = fmax(mean.most_joules, use->joules);
    }
    mean.joules = joules / (end - first);
    mean.seconds = seconds / (end - first);
    mean.watts = joules / seconds;
    return mean;
}

struct energy_mean energy_mean_at(const struct roster *roster, uint32_t ranks)
{
    unsigned first = 0;
    while (roster_digest(roster, first)->ranks != ranks)
        first++;
    unsigned end = first + 1;
    while (end < roster->digests->len && roster_digest(roster, end)->ranks == ranks)
        end++;
    return energy_mean_of(roster, first, end);
}
