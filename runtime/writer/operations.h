/* The OTF2 records for MPI and I/O events. */
#pragma once

#include <otf2/otf2.h>

#include "runtime/format/events.h"
#include "runtime/writer/summary.h"

/* Returns false, writing nothing, if the event refers to something that the rank never defined. */
bool operation_write(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes, uint64_t ticks,
                     const struct summary *summary, const struct event *event);
