#include "analyzer/explain/document.h"

static void part_destroy(void *data)
{
    struct document_part *part = data;
    FOR_EACH_IN (struct curve, curve, part->curves) {
        g_free(curve->name);
        g_array_unref(curve->points);
    }
    g_array_unref(part->curves);
    g_ptr_array_unref(part->cells);
    g_free(part->text);
    g_free(part);
}

struct document *document_create(char *subject, char *headline)
{
    struct document *document = g_new(struct document, 1);
    *document = (struct document){subject, headline, g_ptr_array_new_with_free_func(part_destroy),
                                  g_ptr_array_new_with_free_func(g_free)};
    return document;
}

void document_destroy(struct document *document)
{
    g_free(document->subject);
    g_free(document->headline);
    g_ptr_array_unref(document->parts);
    g_ptr_array_unref(document->notes);
    g_free(document);
}

struct document_part *document_add(struct document *document, enum part_kind kind,
                                   const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct document_part *part = g_new(struct document_part, 1);
    *part = (struct document_part){kind, g_strdup_vprintf(format, arguments),
                                   g_ptr_array_new_with_free_func(g_free), LIST_OF(curve)};
    va_end(arguments);
    g_ptr_array_add(document->parts, part);
    return part;
}

void document_note(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *valid = g_utf8_make_valid(note, -1);
    if (g_ptr_array_find_with_equal_func(document->notes, valid, g_str_equal, NULL))
        g_free(valid);
    else
        g_ptr_array_add(document->notes, valid);
}

void part_add_cell(struct document_part *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(table->cells, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void part_add_row(struct document_part *table, ...)
{
    va_list cells;
    va_start(cells, table);
    for (const char *cell; (cell = va_arg(cells, const char *));)
        g_ptr_array_add(table->cells, g_strdup(cell));
    va_end(cells);
}

GArray *part_add_curve(struct document_part *plot, const char *name, bool is_dashed)
{
    struct curve curve = {g_strdup(name), is_dashed, LIST_OF(plot_point)};
    g_array_append_val(plot->curves, curve);
    return curve.points;
}
