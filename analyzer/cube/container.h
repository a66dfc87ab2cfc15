/*
 * A .cubex file is a tar archive, which may be compressed. So may the anchor.xml within it.
 * Call libarchive_load before any of this.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "analyzer/cube/libarchive.h"

#define CUBE_SUFFIX ".cubex"
#define CUBE_ANCHOR "anchor.xml"

enum { TAR_BLOCK_BYTES = 512 };

typedef struct container {
    struct archive *archive;
    GBytes *file;
    size_t offset;
    unsigned char block[TAR_BLOCK_BYTES];
    const char *name; /* these two are of the member at hand */
    uint64_t size;
} Container;

/* `is_tar` is false for bytes that are one member, with no name and no size. */
struct container *container_open(GBytes *file, bool is_tar);
void container_close(struct container *container);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Container, container_close)

/* Goes to the next member. At the end it returns false, and sets no error. */
bool container_next(struct container *container, GError **error);

/* Fails unless the member has so many more bytes. */
bool container_read(struct container *container, void *bytes, size_t size, GError **error);

/* The rest of the member, or its first `most` bytes. */
GBytes *container_load(struct container *container, size_t most, GError **error);

/* A writer leaves its errors in the stream. A member must get exactly `size` bytes. */
struct archive *container_create(FILE *out);
void container_add(struct archive *writer, const char *name, uint64_t size);
void container_write(struct archive *writer, const void *bytes, size_t size);
void container_finish(struct archive *writer);
