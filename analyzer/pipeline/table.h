/* The table of all passes, with what each needs. They run in its order. */
#pragma once

#include "analyzer/pipeline/schedule.h"

extern const struct pass pass_table[];
