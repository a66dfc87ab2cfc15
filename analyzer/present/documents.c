#include "analyzer/present/documents.h"

#include "analyzer/explain/words.h"
#include "analyzer/present/html_page.h"
#include "analyzer/present/layout.h"
#include "analyzer/present/plots.h"

static bool is_plot(const struct document_part *part)
{
    return part->kind >= PART_BARS;
}

static void append_text_part(GString *text, const struct document_part *part)
{
    g_autofree char *shown = printable(part->text);
    if (part->kind == PART_TABLE) {
        struct table table;
        table_init(&table, part->text);
        FOR_EACH (const char, cell, part->cells)
            g_ptr_array_add(table.cells, printable(cell));
        table_finish(&table, text, "  ");
    } else if (part->kind == PART_COMMAND) {
        g_string_append_printf(text, "  %s\n", shown);
    } else {
        append_paragraph(text, part->kind == PART_ITEM ? "  - " : "", part->text);
    }
}

GString *document_text(const struct document *document)
{
    GString *text = g_string_new("");
    append_paragraph(text, "", document->headline);
    enum part_kind before = PART_PARAGRAPH;
    FOR_EACH (const struct document_part, part, document->parts) {
        if (is_plot(part))
            continue;
        bool follows = before == PART_HEADING || part->kind == PART_COMMAND ||
                       (before == PART_ITEM && part->kind == PART_ITEM);
        g_string_append(text, follows ? "" : "\n");
        append_text_part(text, part);
        before = part->kind;
    }
    g_string_append(text, document->notes->len ? "\nNotes\n" : "");
    FOR_EACH (const char, note, document->notes)
        append_paragraph(text, "  - ", note);
    return text;
}

/* An entity also keeps a forge from taking a name for a mention, an issue or an emoji. */
static void append_marked_down(GString *text, const char *before, const char *words,
                               const char *after)
{
    g_autofree char *shown = printable(words);
    g_string_append(text, before);
    for (const char *at = shown; *at; at++)
        if (strchr("@#", *at) ||
            (*at == ':' && g_ascii_isalpha(at[1]) && at > shown && at[-1] != ':') ||
            (*at == ':' && at[1] == '/') ||
            (*at == '.' && at - shown >= 3 && !g_ascii_strncasecmp(at - 3, "www", 3)))
            g_string_append_printf(text, "&#%d;&#8203;", *at);
        else if (strchr("\\`*_[]<>|&~$!", *at) ||
                 (at == shown && strchr("+-=", *at) && at[1] == ' '))
            g_string_append_printf(text, "\\%c", *at);
        else
            g_string_append_c(text, *at);
    g_string_append(text, after);
}

static void append_markdown_table(GString *text, const struct document_part *table)
{
    size_t columns = strlen(table->text);
    for (unsigned index = 0; index < table->cells->len; index++) {
        append_marked_down(text, "| ", table->cells->pdata[index],
                           (index + 1) % columns ? " " : " |\n");
        for (size_t column = 0; index + 1 == columns && column < columns; column++)
            g_string_append_printf(text, "|---%s%s", table->text[column] == 'r' ? ":" : "",
                                   column + 1 < columns ? "" : "|\n");
    }
}

GString *document_markdown(const struct document *document)
{
    GString *text = g_string_new("");
    append_marked_down(text, "**", document->headline, "**\n");
    enum part_kind before = PART_PARAGRAPH;
    FOR_EACH (const struct document_part, part, document->parts) {
        if (is_plot(part))
            continue;
        g_string_append(text, before == PART_ITEM && part->kind == PART_ITEM ? "" : "\n");
        if (part->kind == PART_TABLE)
            append_markdown_table(text, part);
        else
            append_marked_down(text,
                               part->kind == PART_HEADING ? "#### "
                               : part->kind == PART_ITEM  ? "- "
                                                          : "",
                               part->text, "\n");
        before = part->kind;
    }
    g_string_append(text, document->notes->len ? "\n#### Notes\n\n" : "");
    FOR_EACH (const char, note, document->notes)
        append_marked_down(text, "- ", note, "\n");
    return text;
}

static void append_html_table(GString *html, const struct document_part *table)
{
    size_t columns = strlen(table->text);
    html_append(html, "<div class=\"scroll whole\" tabindex=\"0\"><table>");
    for (size_t first = 0; first < table->cells->len; first += columns) {
        const char *tag = first ? "td" : "th";
        html_append(html, "<tr>");
        for (size_t column = 0; column < columns; column++)
            html_append(html, "<%s class=\"%s\">%s</%s>", tag,
                        table->text[column] == 'l' ? "words" : "number",
                        (const char *)table->cells->pdata[first + column], tag);
        html_append(html, "</tr>\n");
    }
    html_append(html, "</table></div>\n");
}

GString *document_html(const struct document *document)
{
    GString *html = html_begin(document->subject, "");
    html_append(html, "<section><p class=\"brand\">%s</p><h1 class=\"answer\">%s</h1>\n",
                document->subject, document->headline);
    FOR_EACH (const struct document_part, part, document->parts)
        if (part->kind == PART_HEADING)
            html_append(html, "</section>\n<section><h2>%s</h2>\n", part->text);
        else if (part->kind == PART_TABLE)
            append_html_table(html, part);
        else if (is_plot(part))
            plot_append(html, part);
        else
            html_append(html, "<p class=\"%s\">%s</p>\n", part->kind == PART_ITEM ? "item" : "",
                        part->text);
    if (document->notes->len)
        html_append(html, "</section>\n<section id=\"notes\"><h2>Notes</h2>");
    FOR_EACH (const char, note, document->notes)
        html_append(html, "<p class=\"item\">%s</p>\n", note);
    html_append(html, "</section><footer>Waitline %s.</footer></main></body></html>\n", VERSION);
    return html;
}
