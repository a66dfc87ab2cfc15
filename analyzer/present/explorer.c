#include "analyzer/present/explorer.h"

#include "analyzer/present/explorer_values.h"
#include "analyzer/present/moments.h"

/* Of a call tree: in the report, and in `waitline view`. */
static const struct bounds {
    size_t nodes;
    size_t name_bytes;
    size_t bars;
} bounds[] = {{8000, 2 << 20, 100000}, {50000, 64 << 20, 400000}};

struct explorer *explorer_create(const struct explanation *explanation,
                                 struct explorer_options options)
{
    const struct analysis *analysis = explanation->analysis;
    struct explorer *explorer = g_new(struct explorer, 1);
    *explorer = (struct explorer){explanation, analysis->run, atlas_of(&analysis->results), options,
                                  .moments = moments_list(explanation)};
    shown_tree_init(&explorer->calls, &analysis->run->tree, analysis->values,
                    bounds[options.is_live].nodes);
    return explorer;
}

void explorer_destroy(struct explorer *explorer)
{
    shown_tree_deinit(&explorer->calls);
    g_array_unref(explorer->moments);
    g_free(explorer);
}

json_t *explorer_profile_json(const struct explorer *explorer, const struct ledger *values,
                              const char *ranks)
{
    return explorer_values_json(explorer->run, &explorer->calls, values, ranks,
                                bounds[explorer->options.is_live].bars);
}

static json_t *tree_json(const struct explorer *explorer, const struct shown_tree *shown,
                         const struct ledger *values)
{
    const struct bounds *most = &bounds[explorer->options.is_live];
    json_t *tree = shown_tree_json(shown, most->name_bytes);
    json_object_set_new(tree, "profile",
                        explorer_values_json(explorer->run, shown, values, "", most->bars));
    return tree;
}

json_t *explorer_calls_json(const struct explorer *explorer)
{
    return tree_json(explorer, &explorer->calls, explorer->explanation->analysis->values);
}

json_t *explorer_samples_json(const struct explorer *explorer)
{
    const struct samples *samples = explorer->run->samples;
    if (!samples || samples->seconds <= 0)
        return json_null();
    struct shown_tree shown;
    shown_tree_init(&shown, &samples->tree, samples->values,
                    bounds[explorer->options.is_live].nodes);
    json_t *tree = tree_json(explorer, &shown, samples->values);
    shown_tree_deinit(&shown);
    return tree;
}
