/* Says who waits for the code that a remedy changes, and where. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_waiters(const struct telling *telling, struct finding *finding);
