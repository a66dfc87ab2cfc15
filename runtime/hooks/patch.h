/* Takes a hook's call out of the running code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `site` is where the hook returns to. Returns false unless a call of a hook stood there, and is
 * gone. */
bool patch_call(uintptr_t site);
