/* The words for when things happened: the steps in which a finding holds, and those that stand out.
 */
#pragma once

#include "analyzer/explain/telling.h"

/*
 * For the last findings, which are those of the remedies. Dates them, adds those of the steps, and
 * puts last what only start-up has. Returns whether it added any.
 */
bool tell_history(struct telling *telling);

/* Which call was taken for the steps, or that none was. NULL if they were not looked for. */
char *steps_text(const struct analysis *analysis);
