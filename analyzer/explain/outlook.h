/* The sentences before the findings: what all fixes together would save, and what to leave alone.
 */
#pragma once

#include "analyzer/explain/telling.h"

void tell_outlook(const struct telling *telling);
