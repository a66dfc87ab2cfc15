/* Takes OTF2's events for messages and collectives, and makes operations of them. */
#pragma once

#include "analyzer/read/reader.h"

void mpi_events_listen(OTF2_EvtReaderCallbacks *callbacks);
