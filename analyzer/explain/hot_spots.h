/* Findings on where faster code would shorten the run. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_hot_spot(struct telling *telling);
