/* Says who waits for the code that a remedy changes, and where. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_waiters(const struct telling *telling, struct finding *finding);

/* Adds the ranks that wait for the remedy's code, and returns where they do so most; or NULL. */
const struct node *find_waiters(const struct telling *telling, GArray *waiters);
