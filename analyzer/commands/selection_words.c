#include "analyzer/commands/selection_words.h"

#include "analyzer/commands/usage.h"
#include "runtime/support/quantities.h"

void selection_words_deinit(struct selection_words *words)
{
    g_free(words->from);
    g_free(words->to);
    g_free(words->steps);
}

void selection_add_options(GOptionContext *context, struct selection_words *words)
{
    const GOptionEntry entries[] = {{"from", 0, 0, G_OPTION_ARG_STRING, &words->from,
                                     "Only from this long after the run's start", "SECONDS"},
                                    {"to", 0, 0, G_OPTION_ARG_STRING, &words->to,
                                     "Only until this long after the run's start", "SECONDS"},
                                    {"steps", 0, 0, G_OPTION_ARG_STRING, &words->steps,
                                     "Only these steps of the main loop, counted from 0",
                                     "FIRST-LAST"},
                                    {0}};
    g_option_context_add_main_entries(context, entries, NULL);
}

static bool parse_time(const char *option, const char *text, int64_t *ns, GError **error)
{
    return !text || seconds_parse(text, (uint64_t *)ns) ||
           usage_error(error, "%s takes seconds, such as 2.5", option);
}

static bool parse_steps(const char *text, struct selection *selection)
{
    g_auto(GStrv) parts = g_strsplit(text, "-", 2);
    return parts[0] &&
           g_ascii_string_to_unsigned(g_strstrip(parts[0]), 10, 0, INT64_MAX,
                                      &selection->first_step, NULL) &&
           g_ascii_string_to_unsigned(g_strstrip(parts[parts[1] != NULL]), 10,
                                      selection->first_step, INT64_MAX, &selection->last_step,
                                      NULL);
}

bool selection_parse(const struct selection_words *words, struct selection *selection,
                     GError **error)
{
    *selection = (struct selection){words->from || words->to, words->steps != NULL, ALL_TIME};
    if (!parse_time("--from", words->from, &selection->times.from, error) ||
        !parse_time("--to", words->to, &selection->times.until, error))
        return false;
    if (MAX(selection->times.from, 0) >= selection->times.until)
        return usage_error(error, "--from must come before --to");
    return !words->steps || parse_steps(words->steps, selection) ||
           usage_error(error, "--steps takes a step or a range, such as 30-39");
}
