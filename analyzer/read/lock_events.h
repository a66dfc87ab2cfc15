/* Reads the acquisitions and releases of OpenMP's locks and critical sections. */
#pragma once

#include "analyzer/read/reader.h"

void lock_events_listen(OTF2_EvtReaderCallbacks *callbacks);
