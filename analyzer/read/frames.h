/* Events that open and close frames: regions, OpenMP teams, pauses and flushes. */
#pragma once

#include "analyzer/read/reader.h"

void frames_listen(OTF2_EvtReaderCallbacks *callbacks);

/* For each location. */
void frames_begin(struct reader *reader);
void frames_end(struct reader *reader);
