/* The OTF2 archives that are written: one for each rank's events, and one for all definitions. */
#pragma once

#include <otf2/otf2.h>

#include "runtime/writer/checksums.h"

typedef struct archive {
    OTF2_Archive *otf2;
    char *folder;
    bool is_scratch;
    void *chunks[OTF2_FILETYPE_SIONRANKMAP + 1]; /* one for each type of file, used over and over */
} Archive;

/* Makes no file but those of the events, which go into the folder's `traces`. */
struct archive *archive_create_for_events(const char *folder, GError **error);

/*
 * In a temporary folder below `parent`, from which its files are copied. A definition must fit a
 * chunk, so this needs the length of the longest list in one: of locations, or of a rank's ids.
 */
struct archive *archive_create_scratch(const char *parent, uint32_t longest_list, GError **error);

void archive_destroy(struct archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_destroy)

/* Fails if anything could not be written. */
bool archive_close(struct archive *archive, GError **error);

/*
 * Moves a location's file, whose writer is closed, from a scratch archive to the folder `target`.
 */
bool archive_deliver_location(const struct archive *archive, uint64_t location,
                              const char *extension, const char *target, struct checksum *sum,
                              GError **error);

/* Once it is closed: moves the global definitions, and the anchor with its checksums filled in. */
bool archive_deliver_anchor(const struct archive *archive, const char *target, GError **error);

static inline uint64_t location_id(uint32_t rank, uint32_t thread)
{
    return (uint64_t)thread << 32 | rank;
}

/* `folder` holds the locations' files. */
char *location_file(const char *folder, uint64_t location, const char *extension);
