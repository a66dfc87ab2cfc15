/* Findings on code that runs while the OpenMP workers idle. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_idle_threads(struct telling *telling);
