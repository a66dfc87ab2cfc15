/*
 * A metric's values in a Cube file. Its member ID.index lists call paths, and ID.data has a row for
 * each of those, with a value for each location.
 */
#pragma once

#include "analyzer/cube/anchor.h"
#include "analyzer/cube/container.h"
#include "analyzer/run/metrics.h"

#define INDEX_SUFFIX ".index"
#define DATA_SUFFIX ".data"

struct value_type {
    const char *name;
    unsigned bytes;
    enum { NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_REAL } form;
    enum joining joining;
};

/* NULL unless its values are single numbers. */
const struct value_type *value_type_named(const char *name);

typedef struct row_index {
    bool is_swapped; /* the writer had the other byte order */
    GArray *paths;   /* of uint32_t: each row's index among the cube's paths */
} RowIndex;

/* Of uint32_t: the cube's paths in the order in which an index counts them. */
GArray *rows_order(const struct cube *cube, bool is_inclusive);

struct row_index *row_index_parse(GBytes *member, const GArray *order, GError **error);
void row_index_destroy(struct row_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowIndex, row_index_destroy)

typedef void row_function(void *data, uint32_t path, const double *values);

struct row_source {
    struct container *container; /* at the start of the data */
    const struct row_index *index;
    const struct value_type *type;
    uint32_t columns;
};

bool rows_read(const struct row_source *source, row_function *take, void *data, GError **error);

/*
 * Writes a metric's index, and begins its data, for which each row must follow. `paths` are of
 * uint32_t, in the order of the text. Values are doubles, or else uint64_t.
 */
void rows_begin(struct archive *writer, uint32_t metric, const GArray *paths, uint32_t columns);
