#include "runtime/writer/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "runtime/format/layout.h"
#include "runtime/support/whole_files.h"
#include "runtime/writer/otf2_errors.h"

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    return OTF2_FLUSH;
}

/* Refusing a second chunk makes OTF2 write the first, so memory stays small. */
static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                        uint64_t size)
{
    struct archive *archive = data;
    if (*lent)
        return NULL;
    if (!archive->chunks[type])
        archive->chunks[type] = g_malloc(size);
    return *lent = archive->chunks[type];
}

static void take_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                      bool is_final)
{
    *lent = NULL;
}

static const OTF2_FlushCallbacks flush_callbacks = {always_flush, NULL};
static const OTF2_MemoryCallbacks memory_callbacks = {lend_chunk, take_back};

static bool check_otf2(const char *experiment, GError **error)
{
    g_autofree char *cause = otf2_error_take();
    return !cause || fail(error, "cannot write OTF2 in %s: %s", experiment, cause);
}

struct archive *archive_create(const char *experiment, uint32_t location_count, GError **error)
{
    g_autofree char *folder = g_build_filename(experiment, RAW_DIRECTORY, "part-XXXXXX", NULL);
    if (!temporary_create(folder, 0777)) {
        fail_system(error, "write in", experiment);
        return NULL;
    }
    g_autoptr(Archive) archive = g_new0(struct archive, 1);
    archive->folder = g_steal_pointer(&folder);
    /* A definition must fit a chunk, and the largest lists every location. */
    uint64_t definition_bytes =
        CLAMP(16 * (uint64_t)location_count, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
    g_free(otf2_error_take());
    archive->otf2 =
        OTF2_Archive_Open(archive->folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive->otf2, &flush_callbacks, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->otf2, &memory_callbacks, archive);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->otf2);
    OTF2_Archive_OpenEvtFiles(archive->otf2);
    OTF2_Archive_OpenDefFiles(archive->otf2);
    return check_otf2(experiment, error) ? g_steal_pointer(&archive) : NULL;
}

void archive_destroy(struct archive *archive)
{
    if (archive->otf2)
        OTF2_Archive_Close(archive->otf2);
    temporary_remove(archive->folder);
    for (size_t type = 0; type < G_N_ELEMENTS(archive->chunks); type++)
        g_free(archive->chunks[type]);
    g_free(archive->folder);
    g_free(archive);
}

struct checksum archive_checksum(const struct archive *archive, uint64_t location,
                                 const char *extension)
{
    g_autofree char *path =
        g_strdup_printf("%s/" ARCHIVE_NAME "/%" PRIu64 ".%s", archive->folder, location, extension);
    return checksum_file(path);
}

static bool deliver(struct archive *archive, const char *name, const char *experiment,
                    GError **error)
{
    g_autofree char *from = g_build_filename(archive->folder, name, NULL);
    g_autofree char *to = g_build_filename(experiment, name, NULL);
    return rename(from, to) == 0 || fail_system(error, "write", to);
}

bool archive_deliver_locations(struct archive *archive, const char *experiment, GError **error)
{
    OTF2_Archive_CloseEvtFiles(archive->otf2);
    OTF2_Archive_CloseDefFiles(archive->otf2);
    OTF2_Archive_Close(g_steal_pointer(&archive->otf2));
    if (!check_otf2(experiment, error))
        return false;
    g_autofree char *from = g_build_filename(archive->folder, ARCHIVE_NAME, NULL);
    g_autofree char *to = g_build_filename(experiment, ARCHIVE_NAME, NULL);
    if (mkdir(to, 0777) != 0 && errno != EEXIST)
        return fail_system(error, "make", to);
    g_autoptr(GDir) files = g_dir_open(from, 0, error);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *name = g_build_filename(ARCHIVE_NAME, file, NULL);
        if (!deliver(archive, name, experiment, error))
            return false;
    }
    return files != NULL;
}

static bool seal(const struct archive *archive, GError **error)
{
    g_autofree char *definitions = g_build_filename(archive->folder, DEFINITIONS_FILE, NULL);
    g_autofree char *path = g_build_filename(archive->folder, ANCHOR_FILE, NULL);
    g_autofree char *anchor = NULL;
    size_t size;
    if (!g_file_get_contents(path, &anchor, &size, error))
        return false;
    if (!anchor_seal(anchor, size, checksum_file(definitions).hash))
        return fail(error, "cannot write %s: it is cut short", path);
    /* Replacing a file waits for the disk; making one does not. */
    remove(path);
    return file_replace(path, anchor, size, error);
}

bool archive_deliver_anchor(struct archive *archive, const char *experiment, GError **error)
{
    return seal(archive, error) && deliver(archive, DEFINITIONS_FILE, experiment, error) &&
           deliver(archive, ANCHOR_FILE, experiment, error);
}
