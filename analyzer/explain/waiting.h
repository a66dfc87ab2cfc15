/* Findings on waiting that the findings on its causes do not account for. */
#pragma once

#include "analyzer/explain/stakes.h"

void find_waiting(struct detective *detective, const struct node *node, enum metric metric);

/* Only if there is no other finding. */
void find_scattered_waiting(struct detective *detective);
