/* Events that open and close frames: regions, OpenMP teams, pauses and flushes. */
#pragma once

#include "analyzer/read/reader.h"

void frames_listen(OTF2_EvtReaderCallbacks *callbacks);

/* These two happen at the reader's time. `index` is that of a region in the trace. */
void frames_push(struct reader *reader, uint32_t index, uint64_t calls);
void frames_pop(struct reader *reader);

/* For each location. */
void frames_begin(struct reader *reader);
void frames_end(struct reader *reader);
