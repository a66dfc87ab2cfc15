#include "analyzer/present/json_values.h"

#include <math.h>

json_t *json_figure(double figure)
{
    return isfinite(figure) ? json_real(figure) : json_null();
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

json_t *json_counts(const uint64_t *counts, size_t length)
{
    json_t *list = json_array();
    for (size_t index = 0; index < length; index++)
        json_array_append_new(list, json_count(counts[index]));
    return list;
}

json_t *json_strings(const GPtrArray *strings)
{
    json_t *list = json_array();
    FOR_EACH (const char, text, strings)
        json_array_append_new(list, json_string(text));
    return list;
}

GString *json_text(json_t *json)
{
    g_autofree char *dump = json_dumps(json, JSON_STYLE | JSON_INDENT(2));
    json_decref(json);
    return g_string_append_c(g_string_new(dump), '\n');
}
