/* Counts the events of another tool's trace that go into no figure. */
#pragma once

#include "analyzer/read/reader.h"

void unused_events_listen(OTF2_EvtReaderCallbacks *callbacks);
