#include "analyzer/present/html_page.h"

extern const char report_style[];

void html_append(GString *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(html, text);
}

GString *html_begin(const char *title, const char *allowed)
{
    GString *html = g_string_new("");
    g_string_printf(
        html,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
        "data:; style-src 'unsafe-inline'%s\">\n",
        allowed);
    html_append(html, "<link rel=\"icon\" href=\"data:,\"><title>%s</title>\n", title);
    g_string_append_printf(html, "<style>\n%s</style></head>\n<body><main>\n", report_style);
    return html;
}
