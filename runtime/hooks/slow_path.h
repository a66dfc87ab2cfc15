/* All that is rare in a function hook: new call paths, full chunks, skipped exits, filters. */
#pragma once

#include "runtime/hooks/fast_path.h"

void hook_enter_slowly(const struct hook *hook);
void hook_leave_slowly(const struct hook *hook);
