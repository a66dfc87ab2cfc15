/* Adds a rank's ends of messages, and its parts in collectives, to the draft of the graph. */
#pragma once

#include "analyzer/read/reader.h"

/* `start` and `end` are the same for a blocking call. */
void ends_add_message(const struct reader *reader, const struct operation *start,
                      const struct operation *end, bool is_send);
void ends_add_collective(struct reader *reader, const struct operation *start,
                         const struct operation *end);
