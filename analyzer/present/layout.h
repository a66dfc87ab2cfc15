/* Paragraphs and tables in plain text. Whatever they are given, they hold no control characters. */
#pragma once

#include "runtime/support/loops.h"

/* The first line starts with the lead, and the others are indented as far. */
void append_paragraph(GString *text, const char *lead, const char *words);

struct table {
    const char *alignment; /* 'l' or 'r' for each column */
    GPtrArray *cells;
};

void table_init(struct table *table, const char *alignment);

/* Takes a string for each column. */
void table_add(struct table *table, ...);

/* Appends the table and frees it. */
void table_finish(struct table *table, GString *text, const char *indent);
