/* waitline export */
#include "analyzer/commands/command.h"
#include "analyzer/model/samples.h"
#include "analyzer/present/csv.h"
#include "analyzer/present/perfetto.h"
#include "runtime/support/quantities.h"
#include "runtime/support/rank_lists.h"

enum format { FORMAT_PERFETTO, FORMAT_FOLDED };

struct request {
    struct invocation *invocation;
    struct excerpt excerpt;
    GError **error;
};

/* A line for each call path, with its microseconds. A semicolon within a name would split it. */
static void write_folded(FILE *out, const void *data)
{
    const struct request *request = data;
    const struct analysis *analysis = request->invocation->analysis;
    bool is_sampled = analysis_prefers_samples(analysis);
    const struct calltree *tree = is_sampled ? &analysis->samples->tree : &analysis->tree;
    FOR_EACH (const struct region, region, tree->regions)
        g_strdelimit(region->name, ";\r\n", ',');
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(struct value));
    FOR_EACH_IN (const struct value, value,
                 (is_sampled ? analysis->samples->values : analysis->values))
        if (value->metric == METRIC_TIME && rank_list_has(request->excerpt.ranks, value->rank))
            g_array_append_vals(times,
                                &(struct value){.node = value->node, .amount = value->amount}, 1);
    g_autoptr(GPtrArray) paths = NULL;
    g_autoptr(GArray) rows = values_by_path(tree, times, &paths);
    FOR_EACH_IN (const struct value, row, rows)
        if (row->amount >= 0.5e-6)
            fprintf(out, "%s %.0f\n", (char *)paths->pdata[row->node], row->amount * 1e6);
}

static void write_perfetto(FILE *out, const void *data)
{
    const struct request *request = data;
    struct invocation *invocation = request->invocation;
    struct perfetto perfetto;
    perfetto_init(&perfetto, out);
    struct excerpt excerpt = request->excerpt;
    excerpt.take = perfetto_add_visit;
    excerpt.data = &perfetto;
    invocation->options.excerpt = &excerpt;
    bool is_measured = invocation_measure(invocation, request->error);
    invocation->options.excerpt = NULL;
    perfetto_finish(&perfetto, is_measured ? invocation->analysis->timeline : NULL);
}

static bool parse_time(const char *option, const char *text, int64_t *ns, GError **error)
{
    return !text || seconds_parse(text, (uint64_t *)ns) ||
           usage_error(error, "%s takes seconds, such as 2.5", option);
}

bool command_export(struct invocation *invocation, GError **error)
{
    g_autofree char *format_name = NULL;
    g_autofree char *output = NULL;
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    g_autofree char *ranks = NULL;
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "perfetto (the default) or folded",
         "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to this file, not to stdout",
         "FILE"},
        {"from", 0, 0, G_OPTION_ARG_STRING, &from,
         "For perfetto: start this long after the run's start", "SECONDS"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &to, "For perfetto: end this long after the run's start",
         "SECONDS"},
        {"ranks", 0, 0, G_OPTION_ARG_STRING, &ranks, "Only these ranks, such as 0,8-15", "LIST"},
        {0}};
    if (!invocation_parse(invocation,
                          "Writes a trace for Perfetto, or folded stacks for a flame graph.",
                          entries, error))
        return false;
    int format =
        choose("--format", format_name, (const char *const[]){"perfetto", "folded", NULL}, error);
    g_autoptr(GError) cause = NULL;
    struct request request = {invocation, {ranks ? ranks : "", 0, INT64_MAX}, .error = &cause};
    if (format < 0 || !parse_time("--from", from, &request.excerpt.from_ns, error) ||
        !parse_time("--to", to, &request.excerpt.until_ns, error))
        return false;
    if (!rank_list_is_valid(request.excerpt.ranks))
        return usage_error(error, "--ranks takes a list such as 0,8-15");
    if (request.excerpt.from_ns >= request.excerpt.until_ns ||
        ((from || to) && format == FORMAT_FOLDED))
        return usage_error(error,
                           "--from must come before --to, and both are for --format perfetto");
    if (!invocation_require_one_process(error) || !invocation_open(invocation, error))
        return false;
    if (format == FORMAT_FOLDED) {
        invocation->options.profile_only = true;
        return invocation_measure(invocation, error) &&
               write_output(output, write_folded, &request, error);
    }
    if (!invocation->experiment->trace)
        return fail(error, "%s has no trace; use --format folded, or run with WAITLINE_MODE=trace",
                    invocation->path);
    return write_output(output, write_perfetto, &request, error) &&
           (!cause || fail(error, "%s", cause->message));
}
