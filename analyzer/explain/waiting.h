/* Findings on waiting that no imbalance accounts for. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_wait(struct telling *telling);
void tell_all_waits(struct telling *telling);
