/*
 * Turns a rank's raw events into OTF2 event files, under the rank's own ids. Whatever the raw
 * events are, the result is well formed: time never goes back and every region is left.
 */
#pragma once

#include "runtime/writer/archive.h"
#include "runtime/writer/chunks.h"
#include "runtime/writer/summary.h"

/* Notes the teams, each thread's count of events, and any loss, in the summary. */
void translate_rank(struct summary *summary, const struct chunks *chunks, OTF2_Archive *archive);

/* The one string that events refer to: the name of the rank's program. */
enum { PROGRAM_STRING = 0 };
