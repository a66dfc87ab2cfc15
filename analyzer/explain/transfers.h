/* Findings on time that goes to moving data: in MPI, its waits apart, and in I/O. */
#pragma once

#include "analyzer/explain/stakes.h"

void find_transfer(struct detective *detective, const struct node *node);
