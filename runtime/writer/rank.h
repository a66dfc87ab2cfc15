/* Turns one rank's raw files into its OTF2 event files and its summary. */
#pragma once

#include "runtime/support/errors.h"
#include "runtime/support/loops.h"

/* An error in this domain means that a raw file could not be read, and nothing was written. */
#define UNREADABLE_ERROR g_quark_from_static_string("waitline-unreadable")

char *raw_path(const char *experiment, uint32_t rank, const char *suffix);

/*
 * Reads in the experiment `source` and writes in `target`, which may be the same. The summary
 * comes last: once it exists, the rank is written. A running rank's files are copied, not mapped.
 */
bool rank_write(const char *source, const char *target, uint32_t rank, bool is_running,
                GError **error);

/* A raw file of the rank in WAITLINE_BUFFER_DIR that this machine does not have, or NULL. */
char *rank_file_elsewhere(const char *experiment, uint32_t rank);

/* Also those in WAITLINE_BUFFER_DIR. */
void rank_remove_raw_files(const char *experiment, uint32_t rank);
