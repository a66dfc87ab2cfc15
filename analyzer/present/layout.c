#include "analyzer/present/layout.h"

#include "analyzer/explain/words.h"

/* A longer cell is not cut, since its end may be what tells it apart. It only leaves its column. */
enum { LINE_COLUMNS = 100, WIDEST_COLUMN = 120 };

void append_paragraph(GString *text, const char *lead, const char *words)
{
    g_autofree char *shown = printable(words);
    g_auto(GStrv) all = g_strsplit(shown, " ", -1);
    int indent = (int)strlen(lead);
    long column = indent;
    g_string_append(text, lead);
    for (char **word = all; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        /* A figure stays with its unit. */
        bool may_break =
            word != all && !(width <= 3 && g_ascii_isdigit(word[-1][strspn(word[-1], "(~")]));
        if (may_break && column + 1 + width > LINE_COLUMNS) {
            g_string_append_printf(text, "\n%*s", indent, "");
            column = indent;
        } else if (word != all) {
            g_string_append_c(text, ' ');
            column++;
        }
        g_string_append(text, *word);
        column += width;
    }
    g_string_append_c(text, '\n');
}

void table_init(struct table *table, const char *alignment)
{
    *table = (struct table){alignment, g_ptr_array_new_with_free_func(g_free)};
}

void table_add(struct table *table, ...)
{
    va_list cells;
    va_start(cells, table);
    for (const char *column = table->alignment; *column; column++)
        g_ptr_array_add(table->cells, printable(va_arg(cells, const char *)));
    va_end(cells);
}

void table_finish(struct table *table, GString *text, const char *indent)
{
    size_t columns = strlen(table->alignment);
    g_autofree long *widths = g_new0(long, columns);
    for (unsigned index = 0; index < table->cells->len; index++)
        widths[index % columns] = CLAMP(g_utf8_strlen(table->cells->pdata[index], -1),
                                        widths[index % columns], WIDEST_COLUMN);
    for (unsigned index = 0; index < table->cells->len; index++) {
        size_t column = index % columns;
        const char *cell = table->cells->pdata[index];
        int padding = (int)MAX(widths[column] - g_utf8_strlen(cell, -1), 0);
        bool is_left = table->alignment[column] == 'l';
        g_string_append_printf(text, "%s%*s%s%*s", column ? "  " : indent, is_left ? 0 : padding,
                               "", cell, is_left ? padding : 0, "");
        if (column + 1 < columns)
            continue;
        while (text->len && text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    g_ptr_array_unref(table->cells);
}
