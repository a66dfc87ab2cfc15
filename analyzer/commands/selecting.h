/* --from, --to and --steps, which restrict an analysis to a window of the run. */
#pragma once

#include "analyzer/commands/command.h"

/* The options as they were typed. */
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

/*
 * Of struct rank_window, for the open experiment; NULL after an error. Steps and unaligned clocks
 * take a reading of the trace of their own. Sets `aligned` to the span that holds all the windows.
 */
GArray *selection_find_windows(struct invocation *invocation, struct time_span *aligned,
                               GError **error);
