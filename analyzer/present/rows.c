#include "analyzer/present/rows.h"

#include "analyzer/explain/words.h"

bool is_notable(const struct analysis *analysis, double seconds)
{
    double run_seconds = working_seconds(analysis);
    return seconds >= MAX(run_seconds / 1000, MIN(0.001, run_seconds / 20));
}

unsigned count_notable(const struct analysis *analysis, const GArray *ranking, unsigned most)
{
    double rest = 0;
    FOR_EACH_IN (const struct ranked, ranked, ranking)
        rest += ranked->weight;
    unsigned count = 0;
    for (; count < MIN(ranking->len, most); count++) {
        double seconds = g_array_index(ranking, struct ranked, count).weight;
        if (!is_notable(analysis, seconds) && rest <= working_seconds(analysis) / 10)
            break;
        rest -= seconds;
    }
    return count;
}

void append_rest(GString *text, unsigned count, unsigned shown, const char *noun, const char *hint)
{
    if (count > shown)
        g_string_append_printf(text, "  ... and %s; %s has all.\n",
                               count_of(count - shown, noun).text, hint);
}

void append_title(GString *text, const struct analysis *analysis, const char *title,
                  const char *remark)
{
    const char *scope = analysis->run->rank_count > 1 ? "all ranks together" : NULL;
    g_autofree char *remarks = g_strjoin("; ", scope ? scope : remark, scope ? remark : NULL, NULL);
    g_string_append_printf(text, *remarks ? "\n%s (%s)\n" : "\n%s%s\n", title, remarks);
}
