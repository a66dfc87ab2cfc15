/* Which calls each call depends on: the rules by which the graph gets its links. */
#pragma once

#include "analyzer/graph/links.h"
#include "analyzer/match/instance.h"

/* Each of these needs a graph that has links. This one leads from the enter of `source`. */
void link_calls(const struct matching_job *job, const struct call *source, const struct call *call,
                enum link_kind kind);

void link_message(const struct matching_job *job, const struct message_end *send,
                  const struct message_end *receive);

void link_instance(const struct instance *instance);
