/* Finds the window of the run that --from, --to and --steps select. */
#pragma once

#include "analyzer/commands/command.h"

/* Restricts the open experiment to the selection, if there is one. */
bool invocation_select(struct invocation *invocation, GError **error);

/*
 * Of struct rank_window, for the open experiment; NULL after an error. Steps and unaligned clocks
 * take a reading of the trace of their own. Sets `aligned` to the span that holds all the windows.
 */
GArray *selection_find_windows(struct invocation *invocation, struct time_span *aligned,
                               GError **error);
