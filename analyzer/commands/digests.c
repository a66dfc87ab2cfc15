#include "analyzer/commands/digests.h"

#include "analyzer/commands/selecting.h"
#include "analyzer/explain/explain.h"
#include "analyzer/present/baseline.h"
#include "runtime/format/layout.h"

GPtrArray *digests_create(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)digest_destroy);
}

static void add_findings(struct digest *digest, const struct explanation *explanation)
{
    digest->promised_seconds = explanation->measured_seconds - explanation->predicted_seconds;
    FOR_EACH (const struct finding, finding, explanation->findings) {
        struct digest_finding kept = {g_strdup(finding->kind),
                                      g_utf8_make_valid(finding->headline, -1),
                                      g_ptr_array_ref(finding->functions), finding->gain_seconds};
        g_array_append_val(digest->findings, kept);
    }
}

/* A figure that is too low would pass for a gain. */
static bool check_whole(const struct invocation *invocation, GError **error)
{
    const struct run *run = invocation->analysis->run;
    if (run->gaps.damaged_files->len && run->gaps.lacks_summaries == run->is_ours)
        return fail(error, "%s cannot be compared, since a part of it is damaged",
                    invocation->path);
    if (!run->is_complete && !selection_is_part(&run->selection))
        return fail(error, "%s cannot be compared, since %s%s", invocation->path,
                    run->is_running ? "it is still running" : "it did not run to its end",
                    run->trace && invocation->takes_selection ? "; --steps or --to compares a part"
                                                              : "");
    return true;
}

static bool add_experiment(struct invocation *invocation, GPtrArray *digests, GPtrArray *warnings,
                           GError **error)
{
    if (!invocation_open(invocation, error) || !invocation_select(invocation, error) ||
        !invocation_analyse(invocation, error) || !check_whole(invocation, error))
        return false;
    g_autoptr(Explanation) explanation = explain(invocation->analysis);
    struct digest *digest = digest_of(invocation->analysis, invocation->path);
    g_ptr_array_add(digests, digest);
    if (invocation->request.purposes & FOR_GAINS)
        add_findings(digest, explanation);
    FOR_EACH (const char, warning, explanation->notes.warnings)
        g_ptr_array_add(warnings, g_strdup_printf("%s: %s", digest->source, warning));
    if (invocation->analysis->run->is_crowded)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("In %s, ranks or threads shared cores, which distorts its times.",
                            digest->source));
    if (!(digest->seconds >= 1e-9))
        return fail(error, "%s has no recorded time to compare", invocation->path);
    g_clear_pointer(&invocation->analysis, analysis_destroy);
    g_clear_pointer(&invocation->experiment, experiment_destroy);
    return true;
}

static const char *window_of(const struct digest *digest)
{
    const char *window = digest->conditions[CONDITION_WINDOW];
    return *window ? window : "the whole run";
}

static bool add_baseline(const struct invocation *invocation, GPtrArray *digests, GError **error)
{
    unsigned first = digests->len;
    if (!baseline_read(invocation->path, digests, error))
        return false;
    g_autofree char *window = selection_text(&invocation->selection);
    const char *saved = window_of(digests->pdata[first]);
    return !*window || g_str_equal(window, saved) ||
           usage_error(error,
                       "the baseline %s is of %s, and cannot be cut; save it with the same window",
                       invocation->path, saved);
}

static bool check_windows(const GPtrArray *digests, GError **error)
{
    const struct digest *first = digests->pdata[0];
    FOR_EACH (const struct digest, other, digests)
        if (!g_str_equal(window_of(first), window_of(other)))
            return usage_error(error,
                               "%s is of %s, and %s of %s; give the window with which it was saved",
                               first->source, window_of(first), other->source, window_of(other));
    return true;
}

bool digests_add(struct invocation *invocation, const char *path, unsigned purposes,
                 GPtrArray *digests, GPtrArray *warnings, GError **error)
{
    if (digests->len >= MOST_RUNS)
        return usage_error(error, "at most %d runs can be compared", MOST_RUNS);
    invocation->path = path;
    invocation->request.purposes = FOR_METRICS | FOR_CAUSES | purposes;
    /* The last step of one run must not bound those of the next. */
    struct selection selection = invocation->selection;
    bool is_added = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                            !g_str_has_suffix(path, ANCHOR_SUFFIX) && !experiment_is_cube(path)
                        ? add_baseline(invocation, digests, error)
                        : add_experiment(invocation, digests, warnings, error);
    invocation->selection = selection;
    g_autofree char *shown = g_filename_display_name(path);
    if (!is_added && !strstr((*error)->message, path))
        g_prefix_error(error, "%s: ", shown);
    return is_added && check_windows(digests, error);
}
