/* Gives a rank's regions and samples their names, so that the experiment can be read without the
 * binary. */
#pragma once

#include "runtime/writer/summary.h"

void naming_add(struct summary *summary);
