/* Another tool's counters, such as PAPI's, by call path and over time. */
#pragma once

#include "analyzer/read/reader.h"

void counter_events_listen(OTF2_EvtReaderCallbacks *callbacks);

/* After a location's last event: adds what it has counted to the run. */
void counter_events_end(struct reader *reader);
