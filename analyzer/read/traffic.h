/* Counts the bytes that a rank moves: by call path, by peer and by size. */
#pragma once

#include "analyzer/read/reader.h"

void traffic_begin_rank(struct reader *reader);
void traffic_end_rank(struct reader *reader);

/* For one-sided transfers, which are counted and nothing more. */
void traffic_listen(OTF2_EvtReaderCallbacks *callbacks);

void traffic_count_message(struct reader *reader, const struct event *event);
