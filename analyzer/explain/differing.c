#include "analyzer/explain/differing.h"

#include <math.h>

#include "analyzer/explain/conditions.h"
#include "analyzer/explain/energy_changes.h"
#include "analyzer/explain/words.h"
#include "analyzer/run/faults.h"

enum { MOST_NAMED = 3, MOST_ROWS = 15 };

static const double LEAST_ROW = 0.002; /* of the run */
static const double MOST_NOISE = 0.1;  /* with which runs are called the same */
static const double NOTABLE_DRIFT = 0.01;
static const double LEAST_NAMED = 0.15; /* of the largest change */

char *change_remark(const struct function_change *change)
{
    const struct member *member = change->member;
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    if (change->is_added || change->is_removed)
        g_ptr_array_add(remarks, g_strdup(change->is_added ? "added" : "removed"));
    if (member->former_name)
        g_ptr_array_add(remarks, g_strconcat("in place of ", member->former_name, NULL));
    if (change->is_hidden)
        g_ptr_array_add(remarks, g_strdup("off the critical path"));
    if (member->folded) {
        const struct member *first = member->folded->pdata[0];
        g_ptr_array_add(remarks, member->folded->len == 1
                                     ? g_strconcat("with ", first->model->name, NULL)
                                     : g_strdup_printf("with %s and %u more", first->model->name,
                                                       member->folded->len - 1));
    }
    g_ptr_array_add(remarks, NULL);
    return g_strjoinv("; ", (char **)remarks->pdata);
}

static char *change_text(const struct function_change *change)
{
    double seconds = change_seconds(change);
    GString *text = g_string_new(change->member->model->name);
    if (change->member->former_name)
        g_string_append_printf(text, ", in place of %s,", change->member->former_name);
    if (change->is_added || change->is_removed)
        g_string_append_printf(text,
                               change->is_added ? " is new, and takes %s" : " is gone, and took %s",
                               seconds_text(fabs(seconds)).text);
    else if (change->measure == BY_COST)
        g_string_append_printf(text, " holds the run up for %s %s",
                               seconds_text(fabs(seconds)).text, seconds > 0 ? "more" : "less");
    else
        g_string_append_printf(text, " takes %s %s", seconds_text(fabs(seconds)).text,
                               seconds > 0 ? "more" : "less");
    if (change->rank != NO_ID)
        g_string_append_printf(text, " on rank %u", change->rank);
    return g_string_free(text, false);
}

static char *causes_text(const struct difference *difference)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
    double least = 0;
    FOR_EACH_IN (const struct function_change, change, difference->changes) {
        double seconds = change_seconds(change);
        if (causes->len == MOST_NAMED || fabs(seconds) < least || !change->tells)
            continue;
        least = fmax(least, LEAST_NAMED * fabs(seconds));
        g_autofree char *text = change_text(change);
        const char *doubt = change->is_sure ? ""
                            : causes->len   ? "perhaps "
                                            : "The likeliest cause: ";
        g_ptr_array_add(causes, g_strconcat(doubt, text, NULL));
    }
    g_ptr_array_add(causes, NULL);
    return g_strjoinv("; ", (char **)causes->pdata);
}

static char *headline_of(const struct difference *difference)
{
    struct phrase base = seconds_text(difference->base_seconds);
    struct phrase now = seconds_text(difference->new_seconds);
    struct phrase share = percent_text(fabs(difference->share));
    g_autofree char *causes = causes_text(difference);
    if (difference->verdict == VERDICT_SAME)
        return g_strdup_printf(
            difference->detectable > MOST_NOISE
                ? "Too noisy to tell: %s against %s before. Only a change above %s would have been "
                  "seen.%s%s%s"
                : "The same: %s against %s before. A change of %s would have been seen.%s%s%s",
            now.text, base.text, percent_text(difference->detectable).text,
            *causes ? " Within the run, " : "", causes, *causes ? "." : "");
    if (difference->rests_on_functions)
        return g_strdup_printf(
            "%s by about %s: %s. The whole, %s against %s before, is too noisy to show it.",
            difference->verdict == VERDICT_SLOWER ? "Slower" : "Faster", share.text, causes,
            now.text, base.text);
    return g_strdup_printf("%s by %s: %s against %s before.%s%s%s",
                           difference->verdict == VERDICT_SLOWER ? "Slower" : "Faster", share.text,
                           now.text, base.text, *causes ? " " : "", causes, *causes ? "." : "");
}

static void tell_noise(struct document *document, const struct difference *difference)
{
    unsigned runs = difference->roster->digests->len;
    struct phrase least = percent_text(difference->detectable);
    g_autofree char *noise =
        difference->noise_source == NOISE_FROM_RUNS
            ? g_strdup_printf("With %s before and %u now, noise explains up to %s.",
                              count_of(difference->split, "run").text, runs - difference->split,
                              least.text)
        : difference->noise_source == NOISE_FROM_STEPS
            ? g_strdup_printf("By the spread over the steps, noise explains up to %s. One run a "
                              "side cannot show how runs differ: three are safer.",
                              least.text)
            : g_strdup_printf("With one run a side and no steps, the noise is not known, and %s is "
                              "assumed. Give three runs a side.",
                              least.text);
    g_autofree char *drift =
        difference->drift >= NOTABLE_DRIFT
            ? g_strdup_printf(
                  " The noise includes %s for the cores, whose speed differed between the runs.",
                  percent_text(difference->drift).text)
            : NULL;
    document_add(document, PART_PARAGRAPH, "%s%s", noise, drift ? drift : "");
}

bool promise_is_kept(const struct difference *difference)
{
    double gained = -difference->share * difference->base_seconds;
    return difference->verdict == VERDICT_FASTER &&
           gained >= difference->promised_seconds -
                         fmax(difference->promised_seconds / 4,
                              difference->detectable * difference->base_seconds / 2);
}

static void tell_findings(struct document *document, const struct difference *difference)
{
    static const char *const fates[] = {"Gone", "Still there", "New"};
    if (!difference->fates->len)
        return;
    document_add(document, PART_HEADING, "Findings");
    for (enum fate fate = FATE_GONE; fate <= FATE_NEW; fate++)
        FOR_EACH_IN (const struct finding_fate, each, difference->fates)
            if (each->fate == fate)
                document_add(document, PART_ITEM, "%s: %s", fates[fate], each->finding->headline);
    double gained = -difference->share * difference->base_seconds;
    double promised = difference->promised_seconds;
    if (isnan(promised))
        return;
    document_add(document, PART_PARAGRAPH, "A gain of %s was predicted, and the run %s %s: %s.",
                 seconds_text(promised).text, gained >= 0 ? "gained" : "lost",
                 seconds_text(fabs(gained)).text,
                 promise_is_kept(difference)
                     ? gained > 1.25 * promised ? "it came true, and more" : "it came true"
                 : promised < difference->detectable * difference->base_seconds
                     ? "the noise is too large to tell"
                 : difference->verdict == VERDICT_FASTER ? "it came true in part"
                                                         : "it did not come true");
}

static void list_changes(struct document *document, const struct difference *difference)
{
    static const char *const measures[] = {"slowest rank", "mean rank", "critical path"};
    unsigned count = 0;
    FOR_EACH_IN (const struct function_change, change, difference->changes)
        count += fabs(change_seconds(change)) >= LEAST_ROW * difference->base_seconds;
    if (!count)
        return;
    document_add(document, PART_HEADING, "Changes by function (own time, without waiting)");
    struct document_part *bars = document_add(document, PART_BARS, "Change");
    struct document_part *table = document_add(document, PART_TABLE, "rrrlll");
    part_add_row(table, "change", "before", "now", "on", "beyond noise", "function", NULL);
    for (unsigned index = 0; index < MIN(count, MOST_ROWS); index++) {
        const struct function_change *change =
            &g_array_index(difference->changes, struct function_change, index);
        const char *name = change->member->model->name;
        double seconds = change_seconds(change);
        g_autofree char *remark = change_remark(change);
        part_add_cell(table, "%s%s", seconds > 0 ? "+" : "", seconds_text(seconds).text);
        part_add_row(table, seconds_text(change->base_seconds).text,
                     seconds_text(change->new_seconds).text, measures[change->measure],
                     change->is_sure ? "yes" : "no", NULL);
        part_add_cell(table, "%s%s%s%s", name, *remark ? " (" : "", remark, *remark ? ")" : "");
        g_array_append_vals(part_add_curve(bars, name, false), &(struct plot_point){.y = seconds},
                            1);
    }
    if (difference->changes->len > MIN(count, MOST_ROWS))
        document_add(
            document, PART_PARAGRAPH, "--format csv also has the %s.",
            count_of(difference->changes->len - MIN(count, MOST_ROWS), "smaller change").text);
}

static void note_limits(struct document *document, const struct difference *difference)
{
    const struct roster *roster = difference->roster;
    const struct digest *first = roster_digest(roster, 0);
    const struct digest *last = roster_digest(roster, roster->digests->len - 1);
    if (first->ranks != last->ranks)
        document_note(document,
                      "The ranks differ: %u before, and %u now. `waitline scaling` compares sizes.",
                      first->ranks, last->ranks);
    if (first->steps && last->steps && first->steps != last->steps)
        document_note(document, "The steps differ: %s before, and %s now.",
                      number_text(first->steps).text, number_text(last->steps).text);
    FOR_EACH (const struct digest, digest, roster->digests)
        if (!digest->has_critical_path && digest->ranks > 1)
            document_note(document, "Without a whole trace the waits are not known. An MPI call's "
                                    "time is then that of the rank that spends least in it.");
    if (!fates_can_be_told(roster))
        document_note(
            document,
            "Only some of the runs have a whole trace, so their findings are not compared.");
    FOR_EACH (const struct digest, digest, roster->digests)
        FOR_EACH_IN (const struct digest_finding, finding, digest->findings)
            if (g_str_equal(finding->kind, STARVED_KIND))
                document_note(document,
                              "Ranks lacked cores. That time counts as the function's in which "
                              "they stood, often an MPI call, so the blame may be wrong.");
    FOR_EACH_IN (const struct function_change, change, difference->changes)
        if (change->member->folded && change->is_sure)
            document_note(document, "A function that is inlined or throttled on one side counts as "
                                    "its caller on both.");
}

struct document *explain_difference(const struct difference *difference, const GPtrArray *warnings)
{
    struct document *document =
        document_create(g_strconcat("Waitline diff: ", program_of(difference->roster), NULL),
                        headline_of(difference));
    tell_noise(document, difference);
    tell_energy_difference(document, difference);
    tell_findings(document, difference);
    list_changes(document, difference);
    note_limits(document, difference);
    note_conditions(document, difference->roster, 0, warnings);
    return document;
}
