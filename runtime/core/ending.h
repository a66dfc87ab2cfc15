/* The end of the measured process: having its part written, while doing no harm to how it ends. */
#pragma once

/* Asks to be called by exit, after the program's destructors. */
void ending_init(void);
