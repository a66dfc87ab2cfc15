#include "analyzer/names/python.h"

static const struct {
    const char *mark;
    const char *words;
} anonymous[] = {{"<lambda>", "lambda"},
                 {"<genexpr>", "generator"},
                 {"<listcomp>", "comprehension"},
                 {"<setcomp>", "comprehension"},
                 {"<dictcomp>", "comprehension"}};

static const char *words_for(const char *scope)
{
    for (size_t index = 0; index < G_N_ELEMENTS(anonymous); index++)
        if (g_str_has_suffix(scope, anonymous[index].mark))
            return anonymous[index].words;
    return NULL;
}

char *python_name(const char *qualified, bool *is_anonymous)
{
    g_auto(GStrv) scopes = g_strsplit(qualified, ".<locals>.", 0);
    unsigned count = g_strv_length(scopes);
    const char *words = count ? words_for(scopes[count - 1]) : NULL;
    *is_anonymous = words != NULL;
    if (!words)
        return g_strdup(count ? scopes[count - 1] : qualified);
    while (count && words_for(scopes[count - 1]))
        count--;
    return count ? g_strdup_printf("%s in %s", words, scopes[count - 1]) : g_strdup(words);
}
