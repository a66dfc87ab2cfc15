/*
 * Reads meetings: the collective calls that make or free a communicator or a window, those on a
 * file, and fences. Ours carry their numbers; those of other tools are counted.
 */
#pragma once

#include "analyzer/read/reader.h"

void meetings_listen(OTF2_EvtReaderCallbacks *callbacks);

/* For another tool's opening, closing or collective operation. */
void meetings_note_file(struct reader *reader, OTF2_IoHandleRef handle);

/* For PARAMETER_MEETING. */
OTF2_CallbackCode meetings_read_parameter(struct reader *reader, uint64_t ticks,
                                          const OTF2_AttributeList *attributes, uint64_t number);

/* These two add an operation to the draft, once its call is known. */
void meetings_add(struct reader *reader, const struct operation *operation);

/* For another tool's collective that makes or frees a handle. */
void meetings_add_collective(struct reader *reader, const struct operation *operation);
