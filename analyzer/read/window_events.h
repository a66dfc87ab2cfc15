/* Reads the epochs and the locks of windows, and the calls that may wait for them. */
#pragma once

#include "analyzer/read/reader.h"

void window_events_listen(OTF2_EvtReaderCallbacks *callbacks);

/* For PARAMETER_SKIPPED_EPOCHS. */
OTF2_CallbackCode window_events_read_parameter(struct reader *reader, uint64_t ticks,
                                               const OTF2_AttributeList *attributes,
                                               uint64_t count);

/* For a put, a get or an atomic operation. The peer is a rank within the window. */
void window_events_note_transfer(struct reader *reader, uint32_t window, uint32_t peer);

/* Adds an operation to the draft, once its call is known. */
void window_events_add(struct reader *reader, const struct operation *operation);
