/* --from, --to and --steps, as they are typed. */
#pragma once

#include "analyzer/run/selection.h"

typedef struct selection_words {
    char *from;
    char *to;
    char *steps;
} SelectionWords;

void selection_words_deinit(struct selection_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SelectionWords, selection_words_deinit)

void selection_add_options(GOptionContext *context, struct selection_words *words);
bool selection_parse(const struct selection_words *words, struct selection *selection,
                     GError **error);
