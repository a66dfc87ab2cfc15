/* Hangs that come from members of a communicator making different collective calls at one place. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/explain/needs.h"

void find_mismatches(struct explanation *explanation, const struct inquest *inquest);
