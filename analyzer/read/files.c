#include "analyzer/read/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/checksums.h"

/* A chunk starts with two bytes, then the numbers of its first and last events. */
enum { LAST_EVENT_OFFSET = 10 };

static const char end_mark[2] = {2, 1};

char *archive_path(const char *anchor, const char *suffix)
{
    return g_strdup_printf("%.*s%s", (int)(strlen(anchor) - strlen(ANCHOR_SUFFIX)), anchor, suffix);
}

char *location_path(const char *anchor, uint64_t location, const char *extension)
{
    g_autofree char *suffix = g_strdup_printf("/%" PRIu64 ".%s", location, extension);
    return archive_path(anchor, suffix);
}

/* A negative offset counts from the end. Returns the file's size, or -1 if it cannot be opened. */
static off_t read_at(const char *path, off_t offset, void *bytes, size_t size)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    fstat(file, &status);
    if (pread(file, bytes, size, offset < 0 ? status.st_size + offset : offset) != (ssize_t)size)
        memset(bytes, 0, size);
    close(file);
    return status.st_size;
}

enum file_state file_state(const char *path)
{
    char last[sizeof end_mark];
    if (read_at(path, -(off_t)sizeof last, last, sizeof last) < 0)
        return FILE_MISSING;
    return memcmp(last, end_mark, sizeof last) == 0 ? FILE_WHOLE : FILE_CUT;
}

bool anchor_is_whole(const char *anchor, uint64_t *definitions_hash)
{
    enum { TAIL_BYTES = 2 * sizeof end_mark };
    g_autoptr(GBytes) file =
        g_str_has_suffix(anchor, ANCHOR_SUFFIX) ? file_map(anchor, NULL) : NULL;
    size_t size = 0;
    const char *bytes = file ? g_bytes_get_data(file, &size) : NULL;
    return size >= TAIL_BYTES &&
           memmem(bytes + size - TAIL_BYTES, TAIL_BYTES, end_mark, sizeof end_mark) &&
           anchor_check(bytes, size, definitions_hash);
}

bool file_has_hash(const char *path, uint64_t hash)
{
    return !hash || checksum_file(path).hash == hash;
}

bool file_is_cut_below(const char *path, uint64_t bytes)
{
    return file_state(path) == FILE_CUT && (uint64_t)read_at(path, 0, &(char){0}, 0) < bytes;
}

bool file_has_events(const char *path)
{
    uint64_t events = 0;
    read_at(path, LAST_EVENT_OFFSET, &events, sizeof events);
    return events > 0;
}

uint64_t file_whole_events(const char *path, uint64_t chunk_bytes)
{
    uint64_t events = 0;
    off_t size = read_at(path, 0, &events, 0);
    if (chunk_bytes && size >= (off_t)chunk_bytes)
        read_at(path, (off_t)((size / chunk_bytes - 1) * chunk_bytes + LAST_EVENT_OFFSET), &events,
                sizeof events);
    return events;
}
