/* Fortran procedures as their authors wrote them. Symbols and debug information lose the case. */
#pragma once

#include "analyzer/run/regions.h"
#include "analyzer/run/source_files.h"

bool region_is_fortran(const struct region *region);

/* "module::procedure" or "procedure". NULL for a main program whose name the region lacks. */
char *fortran_name(const struct region *region);

/* The names that source files declare. Each file is read once. */
typedef struct spellings Spellings;

struct spellings *spellings_create(struct source_search *sources);
void spellings_destroy(struct spellings *spellings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spellings, spellings_destroy)

/* Gives each part of the name, in place, the case of its declaration nearest to the line. */
void spellings_apply(struct spellings *spellings, const char *file, uint32_t line, char *name);

/* The name after "program" in that file, or NULL. */
const char *spellings_program(struct spellings *spellings, const char *file);
