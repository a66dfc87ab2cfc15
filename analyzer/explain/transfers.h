/* Findings on the time that MPI and I/O take to move data. */
#pragma once

#include "analyzer/explain/telling.h"

void tell_transfer(struct telling *telling);
void tell_all_transfers(struct telling *telling);
