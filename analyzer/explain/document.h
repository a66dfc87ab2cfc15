/* An answer in sentences, tables and plots, which present/ can write as text, Markdown or HTML. */
#pragma once

#include "runtime/support/loops.h"

enum part_kind {
    PART_PARAGRAPH,
    PART_HEADING,
    PART_ITEM, /* of a list */
    PART_COMMAND,
    PART_TABLE,
    PART_BARS, /* these two are plots, which only HTML has */
    PART_CURVES,
};

/* A bar has one point, whose x is unused. A point may have a range. */
struct plot_point {
    double x;
    double y;
    double least;
    double most;
};

struct curve {
    char *name;
    bool is_dashed;
    GArray *points;
};

struct document_part {
    enum part_kind kind;
    char *text;       /* for a table, 'l' or 'r' for each column; for a plot, its title */
    GPtrArray *cells; /* of a table: its head, and then its rows */
    GArray *curves;   /* of a plot, over counts of ranks */
    bool is_share;    /* its values are fractions, and not seconds */
};

typedef struct document {
    char *subject;
    char *headline;
    GPtrArray *parts;
    GPtrArray *notes;
} Document;

/* Takes both. */
struct document *document_create(char *subject, char *headline);
void document_destroy(struct document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_destroy)

struct document_part *document_add(struct document *document, enum part_kind kind,
                                   const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A note that is there already is not added again. */
void document_note(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

void part_add_cell(struct document_part *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds the cells up to a NULL. */
void part_add_row(struct document_part *table, ...) G_GNUC_NULL_TERMINATED;

/* Returns its points. */
GArray *part_add_curve(struct document_part *plot, const char *name, bool is_dashed);
