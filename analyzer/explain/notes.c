#include "analyzer/explain/notes.h"

void notes_init(struct notes *notes)
{
    *notes = (struct notes){g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free)};
}

void notes_deinit(struct notes *notes)
{
    g_ptr_array_unref(notes->all);
    g_ptr_array_unref(notes->warnings);
}

void notes_add(struct notes *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *note = g_utf8_make_valid(text, -1);
    if (!g_ptr_array_find_with_equal_func(notes->all, note, g_str_equal, NULL))
        g_ptr_array_add(notes->all, g_steal_pointer(&note));
}

void notes_warn(struct notes *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    notes_add(notes, "%s", text);
    g_ptr_array_add(notes->warnings, text);
}
