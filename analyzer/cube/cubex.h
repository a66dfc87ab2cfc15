/* An open .cubex file, whose definitions and indexes have been read and checked. */
#pragma once

#include "analyzer/cube/rows.h"

typedef struct cubex {
    GBytes *file;
    struct cube *cube;
    GHashTable *members; /* by name: the bytes of an index, and NULL for data */
} Cubex;

/* NULL after an error, which does not name the file. */
struct cubex *cubex_open(GBytes *file, GError **error);
void cubex_close(struct cubex *cubex);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cubex, cubex_close)

/* A metric that is all zero has none, and nor has one that is a formula of others. */
bool cubex_has_values(const struct cubex *cubex, const struct cube_metric *metric);

/*
 * Gives each row of the metrics for which `wanted`, by index, has the function's data and not NULL.
 * Their types must be single numbers.
 */
bool cubex_read(const struct cubex *cubex, void *const *wanted, row_function *take, GError **error);
