/*
 * The stack in other tools' traces. They may leave regions out of order, and may tell of whole
 * stacks, with calling contexts and samples, in place of enters and leaves.
 */
#pragma once

#include "analyzer/read/reader.h"

/* It replaces the callbacks of frames.h for enters and leaves. */
void stacks_listen(OTF2_EvtReaderCallbacks *callbacks);

/* After a location's last event. */
void stacks_end(struct reader *reader);
