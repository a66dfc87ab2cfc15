/* What the explorer shows of a run, in the report or with `waitline view`, and its call trees. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/present/explorer_tree.h"
#include "analyzer/timeline/atlas.h"

enum { EXPLORER_STYLE = JSON_COMPACT | JSON_REAL_PRECISION(9) };

struct explorer_options {
    bool shows_source;
    bool is_live;      /* the page can ask `waitline view` for more */
    const char *ranks; /* those that the timeline draws; empty to have them chosen */
};

typedef struct explorer {
    const struct explanation *explanation;
    const struct run *run;
    const struct atlas *atlas; /* NULL without a trace */
    struct explorer_options options;
    struct shown_tree calls;
    GArray *moments;
} Explorer;

struct explorer *explorer_create(const struct explanation *explanation,
                                 struct explorer_options options);
void explorer_destroy(struct explorer *explorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explorer, explorer_destroy)

json_t *explorer_calls_json(const struct explorer *explorer);

/* null if there are none. */
json_t *explorer_samples_json(const struct explorer *explorer);

/* Other values for its call tree, for a list of ranks. */
json_t *explorer_profile_json(const struct explorer *explorer, const struct ledger *values,
                              const char *ranks);
