/*
 * The runtime's own thread. It notes the time several times a second, so that a killed job shows
 * how long it lived, and it opens and closes the recording window. It takes no signals.
 */
#pragma once

void monitor_start(void);

/* Notes that the process lives now. */
void monitor_note_time(void);
