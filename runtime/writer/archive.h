/*
 * An OTF2 archive that is written in a folder of its own. Its files are moved into the experiment
 * only when they are whole, so a writer can be killed at any point.
 */
#pragma once

#include <otf2/otf2.h>

#include "runtime/writer/checksums.h"

typedef struct archive {
    OTF2_Archive *otf2;
    char *folder;
    void *chunks[OTF2_FILETYPE_SIONRANKMAP + 1]; /* one for each type of file, used over and over */
} Archive;

/* The folder is made in the experiment's raw directory. */
struct archive *archive_create(const char *experiment, uint32_t location_count, GError **error);
void archive_destroy(struct archive *archive);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_destroy)

/* Of a location's file whose writer is closed. */
struct checksum archive_checksum(const struct archive *archive, uint64_t location,
                                 const char *extension);

/* Closes it, and moves the files of its locations into the experiment. */
bool archive_deliver_locations(struct archive *archive, const char *experiment, GError **error);

/* After that: moves the global definitions, and then the anchor with its checksums filled in. */
bool archive_deliver_anchor(struct archive *archive, const char *experiment, GError **error);

static inline uint64_t location_id(uint32_t rank, uint32_t thread)
{
    return (uint64_t)thread << 32 | rank;
}
