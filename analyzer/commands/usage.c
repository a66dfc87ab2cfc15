#include "analyzer/commands/usage.h"

bool usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(USAGE_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

int choose(const char *option, const char *value, const char *const *choices, GError **error)
{
    for (int index = 0; choices[index]; index++)
        if (!value || g_ascii_strcasecmp(value, choices[index]) == 0)
            return index;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    usage_error(error, "%s takes one of %s", option, list);
    return -1;
}
