#include "analyzer/commands/whatif.h"

#include <math.h>

#include "analyzer/commands/selecting.h"
#include "analyzer/explain/prediction.h"
#include "analyzer/names/fortran.h"
#include "analyzer/present/prediction.h"
#include "analyzer/shuffle/cluster.h"
#include "filters/filter.h"
#include "runtime/support/quantities.h"

enum format { FORMAT_TEXT, FORMAT_JSON };

static const double LEAST_FACTOR = 0.001;
static const uint64_t MOST_LATENCY_NS = 60 * UINT64_C(1000000000);

struct inquiry {
    struct question question;
    const struct changes *changes;
};

static void change_clear(void *data)
{
    struct change *change = data;
    g_free(change->name);
    g_ptr_array_unref(change->regions);
}

static void add_change(struct changes *changes, char *name, double factor)
{
    g_array_append_vals(changes->functions,
                        &(struct change){g_strstrip(name), factor, g_ptr_array_new()}, 1);
}

static bool parse_speed(const char *text, struct changes *changes, GError **error)
{
    const char *sign = strrchr(text, '=');
    char *rest = NULL;
    double factor = sign ? g_ascii_strtod(sign + 1, &rest) : 0;
    if (!rest || !(factor >= LEAST_FACTOR) || isinf(factor) || rest[strspn(rest, "xX" BLANKS)])
        return usage_error(error,
                           "--speed takes FUNCTION=FACTOR, such as solve=2, with a factor of "
                           "%g or more",
                           LEAST_FACTOR);
    add_change(changes, g_strndup(text, sign - text), factor);
    return true;
}

static bool has_shown_name(const struct region *region, const char *name)
{
    return g_strcmp0(name, region->label.name) == 0 || g_strcmp0(name, region->label.place) == 0;
}

static bool has_full_name(const struct region *region, const char *name)
{
    g_autofree char *qualified = region_qualified_name(region);
    g_autofree char *place = qualified_place_text(region);
    return g_str_equal(name, region->name) || g_str_equal(name, qualified) ||
           g_str_equal(name, place);
}

static bool fits_pattern(const struct region *region, const char *pattern)
{
    return region->type != TYPE_TOOL && region->type != TYPE_GPU &&
           !(region->traits & TRAITS_TEAM_WAIT) &&
           filter_pattern_matches(pattern,
                                  &(struct filter_subject){region->name, region->linkage,
                                                           .is_mpi = region->type == TYPE_MPI});
}

/* A template's name stands for all its instances. The case of Fortran's depends on the source. */
static bool has_loose_name(const struct region *region, const char *name)
{
    if (!region->label.name)
        return false;
    if (region_is_fortran(region))
        return g_ascii_strcasecmp(name, region->label.name) == 0 ||
               g_ascii_strcasecmp(name, region->label.place) == 0;
    return g_strcmp0(name, region->label.base) == 0;
}

static bool is_method_named(const struct region *region, const char *name)
{
    const char *base = region->label.base;
    if (!base || strchr(base, ' ') || !g_str_has_suffix(base, name) || g_str_equal(base, name))
        return false;
    return strchr(".:", base[strlen(base) - strlen(name) - 1]) != NULL;
}

/* A name may hold a pattern's signs, so it is first taken as it stands. */
static void find_regions(const struct calltree *tree, const char *name, GPtrArray *regions)
{
    static bool (*const tests[])(const struct region *, const char *) = {
        has_shown_name, has_full_name, fits_pattern, has_loose_name, is_method_named};
    for (size_t index = 0; *name && !regions->len && index < G_N_ELEMENTS(tests); index++)
        FOR_EACH (struct region, region, tree->regions)
            if (tests[index](region, name) &&
                (tests[index] != fits_pattern || region != tree->after_call))
                g_ptr_array_add(regions, region);
}

static bool fail_to_find(const struct run *run, const struct change *change, GError **error)
{
    g_autoptr(GPtrArray) sampled = g_ptr_array_new();
    if (run->samples)
        find_regions(&run->samples->tree, change->name, sampled);
    FOR_EACH (const struct region, region, change->regions)
        if (region->traits & TRAIT_THROTTLED)
            return fail(error,
                        "%s was throttled, and its time counts as its callers'; name one of those, "
                        "or run with WAITLINE_THROTTLE=off",
                        change->name);
    FOR_EACH (const struct region, region, sampled)
        if (region->traits & TRAIT_LIBRARY)
            return fail(error,
                        "%s is a library's function, and its time counts as its callers'; name one "
                        "of those",
                        change->name);
    return fail(error,
                sampled->len ? "only the samples show %s, and they cannot be replayed; build it "
                               "with `waitline` before the compiler"
                             : "no function of this run is called \"%s\"; `waitline analyze` lists "
                               "them, and one that was inlined or filtered counts as its caller",
                change->name);
}

static bool has_own_time(const GPtrArray *regions)
{
    bool found = false;
    FOR_EACH (const struct region, region, regions)
        found |= !(region->traits & TRAIT_THROTTLED);
    return found;
}

static bool add_to_question(struct question *question, const struct change *change, GError **error)
{
    FOR_EACH (const struct region, region, change->regions) {
        g_autofree char *name = region_short_name(region);
        if (isnan(change->factor) && (region->type == TYPE_MPI || region->type == TYPE_GPU ||
                                      region->traits & TRAITS_TEAM_WAIT))
            return usage_error(error, "%s cannot be balanced; name the work that it waits for",
                               name);
        if (!isnan(change->factor) && !isnan(question->kept_shares[region->id]))
            return usage_error(error, "--speed is given twice for %s", name);
        if (isnan(change->factor))
            question->is_balanced[region->id] = true;
        else
            question->kept_shares[region->id] = 1 / change->factor;
    }
    return true;
}

/* Regions have their names only once the run is read. */
static bool ask(void *context, const struct run *run, GError **error)
{
    struct inquiry *inquiry = context;
    struct question *question = &inquiry->question;
    const struct changes *changes = inquiry->changes;
    question->is_balanced = g_new0(bool, run->tree.regions->len);
    question->kept_shares = g_new(double, run->tree.regions->len);
    FOR_EACH (const struct region, region, run->tree.regions)
        question->kept_shares[region->id] = NAN;
    FOR_EACH_IN (const struct change, change, changes->functions) {
        find_regions(&run->tree, change->name, change->regions);
        if (!has_own_time(change->regions))
            return fail_to_find(run, change, error);
        if (!add_to_question(question, change, error))
            return false;
    }
    FOR_EACH (const struct region, region, run->tree.regions)
        if ((changes->has_ideal_network && region->type == TYPE_MPI) ||
            (changes->has_no_io && region->type == TYPE_IO))
            question->kept_shares[region->id] = 0;
    return true;
}

/* A trace may define regions that it never enters. */
static bool keep_entered(const struct run *run, const struct changes *changes, GError **error)
{
    g_autofree bool *is_entered = g_new0(bool, run->tree.regions->len);
    FOR_EACH (const struct node, node, run->tree.nodes)
        is_entered[node->region->id] = true;
    FOR_EACH_IN (const struct change, change, changes->functions) {
        g_autoptr(GPtrArray) entered = g_ptr_array_new();
        FOR_EACH (struct region, region, change->regions)
            if (is_entered[region->id])
                g_ptr_array_add(entered, region);
        if (!entered->len)
            return fail_to_find(run, change, error);
        g_ptr_array_set_size(change->regions, 0);
        FOR_EACH (struct region, region, entered)
            g_ptr_array_add(change->regions, region);
    }
    return true;
}

static bool replay_with(struct invocation *invocation, const struct changes *changes,
                        GError **error)
{
    const struct run *run = invocation->experiment->run;
    if (!run->trace)
        return fail(error, "%s has no trace to replay; run with WAITLINE_MODE=trace",
                    invocation->path);
    struct inquiry inquiry = {{NULL, NULL, !changes->is_exclusive, (int64_t)changes->latency_ns},
                              changes};
    invocation->request.purposes = FOR_METRICS | FOR_WHATIF;
    invocation->request.options = &inquiry.question;
    invocation->request.context = &inquiry;
    invocation->request.prepare = ask;
    bool is_analysed = invocation_analyse(invocation, error);
    invocation->request.options = invocation->request.context = NULL;
    g_free(inquiry.question.is_balanced);
    g_free(inquiry.question.kept_shares);
    if (!is_analysed || cluster_self() > 0)
        return is_analysed;
    if (prediction_of(&invocation->analysis->results)->obstacle == OBSTACLE_RANKS)
        return fail(error, "cannot replay %s: %s", invocation->path, obstacle_text(OBSTACLE_RANKS));
    return keep_entered(run, changes, error);
}

bool command_whatif(struct invocation *invocation, GError **error)
{
    g_auto(GStrv) balances = NULL;
    g_auto(GStrv) speeds = NULL;
    g_autofree char *latency = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *output = NULL;
    g_autoptr(GArray) functions = LIST_OF(change);
    g_array_set_clear_func(functions, change_clear);
    struct changes changes = {functions};
    /* As file names, so that they need not be in the locale's encoding. */
    const GOptionEntry entries[] = {
        {"balance", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &balances,
         "Give every rank and thread the mean of its time; repeatable", "FUNCTION"},
        {"speed", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &speeds,
         "Divide its time by the factor; repeatable", "FUNCTION=FACTOR"},
        {"exclusive", 0, 0, G_OPTION_ARG_NONE, &changes.is_exclusive,
         "Change only the functions' own time, and not what they call", NULL},
        {"latency", 0, 0, G_OPTION_ARG_FILENAME, &latency,
         "Add this, such as 5us, to each message and each step of a collective", "TIME"},
        {"ideal-network", 0, 0, G_OPTION_ARG_NONE, &changes.has_ideal_network,
         "MPI calls take no time but for their waits", NULL},
        {"no-io", 0, 0, G_OPTION_ARG_NONE, &changes.has_no_io, "File I/O takes no time", NULL},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "text (the default) or json", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to this file, not to stdout",
         "FILE"},
        {0}};
    invocation->takes_selection = true;
    if (!invocation_parse(
            invocation,
            "Replays the run with these changes made, and tells its time. FUNCTION is "
            "a name as\n`waitline analyze` shows it, or a filter pattern.",
            entries, error))
        return false;
    int format =
        choose("--format", format_name, (const char *const[]){"text", "json", NULL}, error);
    if (format < 0)
        return false;
    if (latency &&
        (!seconds_parse(latency, &changes.latency_ns) || changes.latency_ns > MOST_LATENCY_NS))
        return usage_error(error, "--latency takes a time of up to 60 s, such as 5us or 0.2ms");
    for (char **name = balances; name && *name; name++)
        add_change(&changes, g_strdup(*name), NAN);
    for (char **text = speeds; text && *text; text++)
        if (!parse_speed(*text, &changes, error))
            return false;
    if (!invocation_check_output(invocation->paths, output, error) ||
        !invocation_open(invocation, error) || !invocation_select(invocation, error) ||
        !replay_with(invocation, &changes, error))
        return false;
    if (cluster_self() > 0)
        return true;
    g_autoptr(Explanation) explanation = explain_prediction(invocation->analysis, &changes);
    invocation->shows_notes = true;
    if (format == FORMAT_JSON)
        return write_output(output, prediction_write_json, explanation, error);
    g_autoptr(GString) text = prediction_text(explanation);
    return write_text(output, text, error);
}
