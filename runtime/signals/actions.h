/*
 * What signals do. Where the program leaves a crash to the default action, a handler notes the
 * signal first. The wrappers show the runtime's handlers as that default.
 */
#pragma once

/* In the shelter, once the sample signal is on loan if it is to be. */
void actions_init(void);
