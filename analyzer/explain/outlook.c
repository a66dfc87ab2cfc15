#include "analyzer/explain/outlook.h"

#include <math.h>

#include "analyzer/explain/prediction.h"
#include "analyzer/explain/words.h"

static const double GOOD_EFFICIENCY = 0.75;
static const double LARGE_NOISE = 0.1; /* of the run */

static void tell_cancelling(const struct telling *telling)
{
    const struct choice *choice = &telling->fixes->choice;
    fix_set set = choice->imbalances.cancelling;
    if (!set)
        return;
    g_autofree char *names = names_of_fixes(telling, set, true);
    outlook_add(telling->explanation,
                "%s are uneven, but cancel each other out, so leave them as they are: balancing "
                "one alone would cost up to %s.",
                names, seconds_text(choice->cancelling_seconds).text);
}

static void tell_hidden(const struct telling *telling)
{
    const struct choice *choice = &telling->fixes->choice;
    fix_set set = choice->imbalances.hidden;
    if (!set)
        return;
    g_autofree char *names = names_of_fixes(telling, set, false);
    outlook_add(telling->explanation,
                "After that, and not before, balancing %s would save %s more.", names,
                seconds_text(choice->hidden_seconds).text);
}

static void tell_noise(const struct telling *telling)
{
    const struct choice *choice = &telling->fixes->choice;
    if (!choice->imbalances.noise ||
        !matters(telling->analysis, choice->noise_seconds, LEAST_IMBALANCE))
        return;
    const struct fix *largest =
        fix_at(telling->fixes->candidates, first_fix(choice->imbalances.noise));
    g_autofree char *name = name_of_cause(largest->node, false);
    outlook_add(
        telling->explanation,
        "Differences of a size that the machine's noise can make, most in %s, cost %s%s (%s). Bind "
        "each rank to a core of its own: if they then repeat, they are the code's.",
        name, isnan(telling->fixes->measured_seconds) ? "up to " : "",
        seconds_text(choice->noise_seconds).text,
        percent_text(share_of_run(telling->analysis, choice->noise_seconds)).text);
}

static void tell_balance(const struct telling *telling)
{
    const struct analysis *analysis = telling->analysis;
    const struct run *run = analysis->run;
    bool is_known = run->is_complete && run->trace && !run_lacks_ranks(run) &&
                    !telling->fixes->obstacle && !analysis->poller.node;
    bool is_even = !(analysis->breakdown.efficiency.parallel < GOOD_EFFICIENCY) &&
                   !matters(analysis, telling->fixes->choice.noise_seconds, LARGE_NOISE);
    if (analysis_is_serial(analysis))
        return;
    if (telling->has_episodes)
        outlook_add(
            telling->explanation,
            "No wait or imbalance is worth fixing throughout the run, but some steps stand out.");
    else if (is_known && is_even)
        outlook_add(telling->explanation,
                    "The run is well balanced: no wait or imbalance is worth fixing.");
    else
        outlook_add(telling->explanation,
                    "No one wait or imbalance that was seen is clearly worth fixing.");
}

static char *replayed_numbers(const struct explanation *explanation)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free);
    for (unsigned index = 0; index < explanation->findings->len; index++)
        if (!isnan(((const struct finding *)explanation->findings->pdata[index])->gain_seconds))
            g_ptr_array_add(numbers, g_strdup_printf("%u", index + 1));
    return list_text(numbers);
}

static void tell_total(const struct telling *telling)
{
    struct explanation *explanation = telling->explanation;
    const struct choice *choice = &telling->fixes->choice;
    unsigned count = 0;
    FOR_EACH_IN (const struct remedy, remedy, choice->remedies)
        count += remedy->is_replayed;
    explanation->measured_seconds = telling->fixes->measured_seconds;
    explanation->predicted_seconds = explanation->measured_seconds - choice->gain_seconds;
    if (!count)
        return;
    g_autofree char *outcome = outcome_text(explanation);
    g_autofree char *which = count > 2 ? g_strdup_printf("all %u fixes", count) : NULL;
    if (count < explanation->findings->len) {
        g_autofree char *numbers = replayed_numbers(explanation);
        outlook_add(explanation, "With fix%s %s below, %s.", count == 1 ? "" : "es", numbers,
                    outcome);
        return;
    }
    outlook_add(explanation, "With %s below, %s.",
                which        ? which
                : count == 2 ? "both fixes"
                             : "the fix",
                outcome);
}

static void note_bounds(const struct telling *telling)
{
    const struct fixes *fixes = telling->fixes;
    if (!fixes->choice.remedies->len || !isnan(fixes->measured_seconds))
        return;
    notes_add(&telling->explanation->notes,
              "The savings are upper bounds, and a fix may gain nothing: the run was not replayed, "
              "since %s.",
              fixes->obstacle                 ? obstacle_text(fixes->obstacle)
              : telling->analysis->run->trace ? "--no-causes skips that"
                                              : "a profile cannot be");
}

static void note_want_of_samples(const struct telling *telling)
{
    static const double LEAST_SECONDS = 0.5;
    const struct run *run = telling->analysis->run;
    if (run->has_hooks && !run->sample_hz && working_seconds(telling->analysis) >= LEAST_SECONDS)
        notes_add(&telling->explanation->notes,
                  "A function's time includes libraries, and what was inlined without hooks. Put "
                  "`waitline run` before the command to see those, and the hot lines.");
}

void tell_outlook(const struct telling *telling)
{
    const struct choice *choice = &telling->fixes->choice;
    /* Where a job stopped is all the news. */
    bool has_stops = telling->has_stops;
    if (choice->is_balanced && !has_stops)
        tell_balance(telling);
    tell_cancelling(telling);
    if (choice->is_balanced && !has_stops) {
        if (!telling->has_episodes)
            tell_noise(telling);
        if (choice->remedies->len) {
            outlook_add(telling->explanation, "Faster code would shorten the run.");
            note_want_of_samples(telling);
        }
    }
    tell_total(telling);
    tell_hidden(telling);
    note_bounds(telling);
}
