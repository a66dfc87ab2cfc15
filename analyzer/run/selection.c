#include "analyzer/run/selection.h"

#include "analyzer/run/values.h"

char *selection_text(const struct selection *selection)
{
    GString *text = g_string_new("");
    if (selection->has_steps && selection->first_step == selection->last_step)
        g_string_printf(text, "step %" G_GUINT64_FORMAT, selection->first_step);
    else if (selection->has_steps)
        g_string_printf(text, "steps %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT,
                        selection->first_step, selection->last_step);
    if (selection->has_times && selection->times.from > 0)
        g_string_append_printf(text, "%sfrom %.9g s", text->len ? " " : "",
                               to_seconds(selection->times.from));
    if (selection->has_times && selection->times.until < INT64_MAX)
        g_string_append_printf(text, "%suntil %.9g s", text->len ? " " : "",
                               to_seconds(selection->times.until));
    return g_string_free(text, false);
}
