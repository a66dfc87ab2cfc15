#include "analyzer/compare/fates.h"

#include <math.h>

#include "analyzer/run/faults.h"

/* A hot spot is no fault, and its gain no prediction of what the user would do. */
static bool is_fault(const struct digest_finding *finding)
{
    return !g_str_equal(finding->kind, "hot spot");
}

/* Those come and go with no change by the user. */
static bool is_of_machine(const struct digest_finding *finding)
{
    return g_strv_contains(
        (const char *const[]){STARVED_KIND, SLOW_NODE_KIND, SLOW_CORE_KIND, NULL}, finding->kind);
}

/* The name that the new build has for it. */
static const char *present_name(const struct roster *roster, const char *name)
{
    FOR_EACH (const struct member, member, roster->members) {
        if (g_strcmp0(name, member->former_name) == 0)
            return member->model->name;
        FOR_EACH (const struct member, folded, member->folded)
            if (g_str_equal(name, folded->model->name))
                return member->model->name;
    }
    return name;
}

/* An imbalance that now moves is still there. */
static bool are_alike(const struct roster *roster, const struct digest_finding *first,
                      const struct digest_finding *second)
{
    if (!g_str_equal(first->kind, second->kind) &&
        !(strstr(first->kind, "imbalance") && strstr(second->kind, "imbalance")))
        return false;
    FOR_EACH (const char, name, first->functions)
        FOR_EACH (const char, other, second->functions)
            if (g_ascii_strcasecmp(present_name(roster, name), present_name(roster, other)) == 0)
                return true;
    return !first->functions->len && !second->functions->len;
}

/* Returns whether most of these runs have it. `gain_seconds` becomes the mean of theirs. */
static bool is_usual(const struct roster *roster, const struct digest_finding *finding,
                     unsigned first, unsigned end, double *gain_seconds)
{
    unsigned count = 0;
    double sum = 0;
    for (unsigned run = first; run < end; run++)
        FOR_EACH_IN (const struct digest_finding, other, roster_digest(roster, run)->findings)
            if (are_alike(roster, finding, other)) {
                count++;
                sum += other->gain_seconds;
                break;
            }
    *gain_seconds = sum / MAX(count, 1);
    return 2 * count > end - first;
}

static bool is_listed(const struct roster *roster, const GArray *fates,
                      const struct digest_finding *finding)
{
    FOR_EACH_IN (const struct finding_fate, fate, fates)
        if (are_alike(roster, fate->finding, finding))
            return true;
    return false;
}

bool fates_can_be_told(const struct roster *roster)
{
    bool is_even = true;
    FOR_EACH (const struct digest, digest, roster->digests)
        is_even &= digest->has_critical_path == roster_digest(roster, 0)->has_critical_path;
    return is_even;
}

GArray *fates_list(const struct roster *roster, unsigned split, double *promised_seconds)
{
    GArray *fates = LIST_OF(finding_fate);
    unsigned end = fates_can_be_told(roster) ? roster->digests->len : 0;
    unsigned gone = 0;
    double gains = 0;
    double all_gains = 0;
    for (unsigned run = 0; run < end; run++) {
        all_gains += run < split ? roster_digest(roster, run)->promised_seconds / split : 0;
        FOR_EACH_IN (const struct digest_finding, finding, roster_digest(roster, run)->findings) {
            double gain, later_gain;
            bool was_there = is_usual(roster, finding, 0, split, &gain);
            bool is_there = is_usual(roster, finding, split, end, &later_gain);
            if (!is_fault(finding) || !(run < split ? was_there && !is_there : is_there) ||
                is_listed(roster, fates, finding))
                continue;
            g_array_append_vals(fates,
                                &(struct finding_fate){finding, !was_there ? FATE_NEW
                                                                : is_there ? FATE_STAYS
                                                                           : FATE_GONE},
                                1);
            bool was_fixed = was_there && !is_there && !is_of_machine(finding);
            gone += was_fixed;
            gains += was_fixed ? gain : 0;
        }
    }
    bool has_others = false;
    FOR_EACH_IN (const struct finding_fate, fate, fates)
        has_others |=
            fate->fate == FATE_STAYS || (fate->fate == FATE_GONE && is_of_machine(fate->finding));
    /* The replay knows each fix alone, and all together. */
    *promised_seconds = gone == 1 ? gains : gone && !has_others ? all_gains : NAN;
    return fates;
}
