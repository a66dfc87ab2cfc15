/* How many rows of a ranking the text shows, and what it says of the others. */
#pragma once

#include "analyzer/analysis/rankings.h"

enum { MOST_FUNCTIONS = 25, MOST_ROWS = 10 };

/* Whether so much time is worth a row: a thousandth of the run, and more than microseconds. */
bool is_notable(const struct analysis *analysis, double seconds);

/* The first entries of struct ranked, at most `most`, whose weight is, or that add up to much. */
unsigned count_notable(const struct analysis *analysis, const GArray *ranking, unsigned most);

/* `hint` is the option that gives all. */
void append_rest(GString *text, unsigned count, unsigned shown, const char *noun, const char *hint);

/* For a table of sums over the ranks. `remark` may be NULL. */
void append_title(GString *text, const struct analysis *analysis, const char *title,
                  const char *remark);
