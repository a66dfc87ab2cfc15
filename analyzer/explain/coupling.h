/* Findings on how the programs of a coupled job wait for each other. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_split(struct telling *telling);
void tell_turns(struct telling *telling);
