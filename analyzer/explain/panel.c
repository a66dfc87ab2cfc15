#include "analyzer/explain/panel.h"

void add_fact(GArray *facts, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_array_append_vals(facts, &(struct fact){label, g_strdup_vprintf(format, arguments)}, 1);
    va_end(arguments);
}

static void clear_fact(void *fact)
{
    g_free(((struct fact *)fact)->value);
}

GArray *facts_create(void)
{
    GArray *facts = g_array_new(false, false, sizeof(struct fact));
    g_array_set_clear_func(facts, clear_fact);
    return facts;
}
