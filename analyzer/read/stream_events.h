/* The events of a GPU's stream: kernels are regions, and copies are one-sided transfers. */
#pragma once

#include "analyzer/read/reader.h"

/* These take the place of a thread's callbacks. */
void stream_events_listen(OTF2_EvtReaderCallbacks *callbacks);

/* For each stream. */
void stream_events_end(struct reader *reader);
