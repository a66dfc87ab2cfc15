#include "analyzer/present/csv_fields.h"

#include <stdbool.h>
#include <string.h>

/* A spreadsheet takes a field that starts with one of these for a formula. */
#define FORMULA_STARTS "=+-@\t\r"

void write_last_field(FILE *out, const char *text)
{
    bool is_quoted = strpbrk(text, ",\"\r\n") != NULL;
    fputs(is_quoted ? "\"" : "", out);
    if (*text && strchr(FORMULA_STARTS, *text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(is_quoted ? "\"" : "", out);
}

void write_field(FILE *out, const char *text)
{
    write_last_field(out, text);
    fputc(',', out);
}
