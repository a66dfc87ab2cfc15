/* Findings on work that is uneven among ranks or threads. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_imbalance(struct telling *telling);
