/*
 * `--filter`. The whole filter goes into the program, and the runtime applies it. GCC's exclude
 * lists, which match substrings, only get what cannot take out a function that the filter keeps.
 */
#pragma once

#include "compiler-wrapper/scan.h"
#include "filters/filter.h"

/* The kernel limits the length of one argument. Past this, the runtime does the rest. */
enum { MAX_LIST_BYTES = 32 << 10 };

/* Whether an INCLUDE has this very name, and no pattern that happens to match it. */
bool filtering_asks_for(const struct filter *filter, const char *name);

/* Each appends ",item" to the list. `scan` has no names if the sources were not preprocessed. */
void filtering_list_files(const struct filter *filter, GString *list);
void filtering_list_functions(struct filter *filter, const struct scan *scan, GString *list);

/* The path of an object file that holds the filter. It lasts until the linker has ended. */
char *filtering_make_object(const char *filter_path, GError **error);
