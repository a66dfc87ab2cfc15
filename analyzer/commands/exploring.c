#include "analyzer/commands/exploring.h"

void source_words_deinit(struct source_words *words)
{
    g_strfreev(words->folders);
    g_strfreev(words->maps);
}

/* A bad variable only gets a warning: `waitline run` must not lose its report to it. */
static struct source_search *search_for(char **folders, char **maps, GError **error)
{
    g_autoptr(SourceSearch) search = source_search_create();
    g_autoptr(GError) cause = NULL;
    for (char **folder = folders; folder && *folder; folder++)
        if (!source_search_add_folder(search, *folder, &cause)) {
            usage_error(error, "--source-path: %s", cause->message);
            return NULL;
        }
    for (char **map = maps; map && *map; map++)
        if (!source_search_add_map(search, *map, &cause)) {
            usage_error(error, "--source-map: %s", cause->message);
            return NULL;
        }
    if (!source_search_add_variables(search, &cause))
        print_notice(cause->message);
    return g_steal_pointer(&search);
}

bool exploring_open(struct invocation *invocation, const struct source_words *words, GError **error)
{
    if (!invocation_require_one_process(error))
        return false;
    g_autoptr(SourceSearch) search = search_for(words->folders, words->maps, error);
    if (!search || !invocation_open(invocation, error))
        return false;
    source_search_destroy(invocation->experiment->sources);
    invocation->experiment->sources = g_steal_pointer(&search);
    invocation->request.purposes = FOR_METRICS | FOR_CAUSES | FOR_GAINS | FOR_TIMELINE;
    return true;
}
