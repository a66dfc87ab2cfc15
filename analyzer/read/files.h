/*
 * The files of an OTF2 archive. The library reads a file that is cut short as if it went on with
 * whatever its buffer held, so each is checked first for the mark that ends it.
 */
#pragma once

#include "runtime/support/loops.h"

enum file_state { FILE_WHOLE, FILE_MISSING, FILE_CUT };

/* The anchor's path with the suffix in place of ".otf2". */
char *archive_path(const char *anchor, const char *suffix);
char *location_path(const char *anchor, uint64_t location, const char *extension);

enum file_state file_state(const char *path);

/* Also gives the hash that the global definitions must have. */
bool anchor_is_whole(const char *anchor, uint64_t *definitions_hash);

/* A hash of 0 is not known, and any file has it. */
bool file_has_hash(const char *path, uint64_t hash);

/* Whether the file has lost its end, and is now shorter than this. */
bool file_is_cut_below(const char *path, uint64_t bytes);

bool file_has_events(const char *path);

/* How many events lie in the whole chunks of an event file. */
uint64_t file_whole_events(const char *path, uint64_t chunk_bytes);
