#include "analyzer/cube/container.h"

#include <stdlib.h>

enum { CHECKSUM_OFFSET = 148, CHECKSUM_BYTES = 8, MAGIC_OFFSET = 257, LOAD_BYTES = 1 << 16 };

/* CubeWriter 4.8 leaves one space out of each header's checksum, and libarchive refuses that. */
static void mend_checksum(unsigned char *block)
{
    if (memcmp(block + MAGIC_OFFSET, "ustar", strlen("ustar")) != 0)
        return;
    char *field = (char *)block + CHECKSUM_OFFSET;
    unsigned long sum = 0;
    for (int index = 0; index < TAR_BLOCK_BYTES; index++)
        sum += index >= CHECKSUM_OFFSET && index < CHECKSUM_OFFSET + CHECKSUM_BYTES ? ' '
                                                                                    : block[index];
    if (!field[CHECKSUM_BYTES - 1] && strtoul(field, NULL, 8) + ' ' == sum)
        g_snprintf(field, CHECKSUM_BYTES, "%06lo", sum);
}

static la_ssize_t give_block(struct archive *archive, void *data, const void **block)
{
    struct container *container = data;
    size_t size;
    const char *bytes = g_bytes_get_data(container->file, &size);
    size = MIN(size - container->offset, TAR_BLOCK_BYTES);
    if (size)
        memcpy(container->block, bytes + container->offset, size);
    if (size == TAR_BLOCK_BYTES)
        mend_checksum(container->block);
    container->offset += size;
    *block = container->block;
    return (la_ssize_t)size;
}

static la_int64_t skip_blocks(struct archive *archive, void *data, la_int64_t wanted)
{
    struct container *container = data;
    size_t size = MIN((size_t)wanted, g_bytes_get_size(container->file) - container->offset);
    size -= size % TAR_BLOCK_BYTES;
    container->offset += size;
    return (la_int64_t)size;
}

struct container *container_open(GBytes *file, bool is_tar)
{
    struct container *container = g_new(struct container, 1);
    *container = (struct container){libarchive.read_new(), g_bytes_ref(file)};
    libarchive.read_support_filter_gzip(container->archive);
    (is_tar ? libarchive.read_support_format_tar
            : libarchive.read_support_format_raw)(container->archive);
    return container;
}

void container_close(struct container *container)
{
    libarchive.read_free(container->archive);
    g_bytes_unref(container->file);
    g_free(container);
}

static bool fail_archive(const struct container *container, GError **error)
{
    const char *cause = libarchive.error_string(container->archive);
    return fail(error, "it is no Cube file, or it is cut short or damaged (%s)",
                cause ? cause : "a member ends too early");
}

bool container_next(struct container *container, GError **error)
{
    if (!container->name && libarchive.read_open2(container->archive, container, NULL, give_block,
                                                  skip_blocks, NULL) < ARCHIVE_WARN)
        return fail_archive(container, error);
    struct archive_entry *entry;
    int outcome = libarchive.read_next_header(container->archive, &entry);
    if (outcome == ARCHIVE_EOF)
        return false;
    if (outcome != ARCHIVE_OK && outcome != ARCHIVE_WARN)
        return fail_archive(container, error);
    /* One that a user has packed again may be in a folder. */
    const char *path = libarchive.entry_pathname(entry);
    const char *slash = path ? strrchr(path, '/') : NULL;
    container->name = slash ? slash + 1 : path ? path : "";
    container->size = libarchive.entry_size(entry);
    return true;
}

/* Returns how many bytes there were, or -1. */
static la_ssize_t read_some(struct container *container, char *bytes, size_t size)
{
    size_t done = 0;
    for (la_ssize_t count = 1; done < size && count; done += count)
        if ((count = libarchive.read_data(container->archive, bytes + done, size - done)) < 0)
            return -1;
    return (la_ssize_t)done;
}

bool container_read(struct container *container, void *bytes, size_t size, GError **error)
{
    return read_some(container, bytes, size) == (la_ssize_t)size || fail_archive(container, error);
}

GBytes *container_load(struct container *container, size_t most, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (la_ssize_t count = 1; count && bytes->len < most;) {
        unsigned done = bytes->len;
        g_byte_array_set_size(bytes, MIN(done + LOAD_BYTES, most));
        if ((count = read_some(container, (char *)bytes->data + done, bytes->len - done)) < 0) {
            fail_archive(container, error);
            return NULL;
        }
        g_byte_array_set_size(bytes, done + count);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

static la_ssize_t take_bytes(struct archive *archive, void *out, const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, out);
    return (la_ssize_t)size;
}

struct archive *container_create(FILE *out)
{
    struct archive *writer = libarchive.write_new();
    libarchive.write_set_format_pax_restricted(writer);
    libarchive.write_open(writer, out, NULL, take_bytes, NULL);
    return writer;
}

void container_add(struct archive *writer, const char *name, uint64_t size)
{
    struct archive_entry *entry = libarchive.entry_new();
    libarchive.entry_set_pathname(entry, name);
    libarchive.entry_set_mode(entry, AE_IFREG | 0644);
    libarchive.entry_set_size(entry, (la_int64_t)size);
    libarchive.write_header(writer, entry);
    libarchive.entry_free(entry);
}

void container_write(struct archive *writer, const void *bytes, size_t size)
{
    libarchive.write_data(writer, bytes, size);
}

void container_finish(struct archive *writer)
{
    libarchive.write_free(writer);
}
