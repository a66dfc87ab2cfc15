#include "runtime/writer/archive.h"

#include <inttypes.h>
#include <stdio.h>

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

/*
 * To OTF2 a rank's writer is the second of two processes. The first would make the folders and the
 * anchor. With both chunk sizes given, all that it tells the second is that the folders are there.
 */
static OTF2_CallbackCode tell_size(void *data, OTF2_CollectiveContext *context, uint32_t *size)
{
    *size = 2;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode tell_rank(void *data, OTF2_CollectiveContext *context, uint32_t *rank)
{
    *rank = 1;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode pass_barrier(void *data, OTF2_CollectiveContext *context)
{
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode receive_success(void *data, OTF2_CollectiveContext *context, void *values,
                                         uint32_t count, OTF2_Type type, uint32_t root)
{
    if (count != 1 || type != OTF2_TYPE_INT64)
        return OTF2_CALLBACK_ERROR;
    *(int64_t *)values = OTF2_SUCCESS;
    return OTF2_CALLBACK_SUCCESS;
}

/* OTF2 requires the gathers and scatters, which only its SION substrate calls. */
static OTF2_CallbackCode refuse(void)
{
    return OTF2_CALLBACK_ERROR;
}

static const OTF2_CollectiveCallbacks as_second = {
    .otf2_get_size = tell_size,
    .otf2_get_rank = tell_rank,
    .otf2_barrier = pass_barrier,
    .otf2_bcast = receive_success,
    .otf2_gather = (OTF2_Collectives_Gather)(void *)refuse,
    .otf2_gatherv = (OTF2_Collectives_Gatherv)(void *)refuse,
    .otf2_scatter = (OTF2_Collectives_Scatter)(void *)refuse,
    .otf2_scatterv = (OTF2_Collectives_Scatterv)(void *)refuse,
};

static bool check_otf2(const struct archive *archive, GError **error)
{
    g_autofree char *cause = otf2_error_take();
    return !cause || fail(error, "cannot write OTF2 in %s: %s", archive->folder, cause);
}

/* Takes the folder. */
static struct archive *create(char *folder, bool is_scratch, uint64_t definition_bytes,
                              GError **error)
{
    g_autoptr(Archive) archive = g_new0(struct archive, 1);
    archive->folder = folder;
    archive->is_scratch = is_scratch;
    g_free(otf2_error_take());
    archive->otf2 =
        OTF2_Archive_Open(folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive->otf2, &flush_callbacks, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->otf2, &memory_callbacks, archive);
    if (is_scratch)
        OTF2_Archive_SetSerialCollectiveCallbacks(archive->otf2);
    else
        OTF2_Archive_SetCollectiveCallbacks(archive->otf2, &as_second, NULL, NULL, NULL);
    OTF2_Archive_OpenEvtFiles(archive->otf2);
    OTF2_Archive_OpenDefFiles(archive->otf2);
    return check_otf2(archive, error) ? g_steal_pointer(&archive) : NULL;
}

struct archive *archive_create_for_events(const char *folder, GError **error)
{
    return create(g_strdup(folder), false, OTF2_CHUNK_SIZE_MIN, error);
}

struct archive *archive_create_scratch(const char *parent, uint32_t longest_list, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, "waitline-XXXXXX", NULL);
    if (!temporary_create(folder, 0700)) {
        fail_system(error, "write in", parent);
        return NULL;
    }
    return create(g_steal_pointer(&folder), true,
                  CLAMP(16 * (uint64_t)longest_list, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX),
                  error);
}

void archive_destroy(struct archive *archive)
{
    if (archive->otf2)
        OTF2_Archive_Close(archive->otf2);
    if (archive->is_scratch)
        temporary_remove(archive->folder);
    for (size_t type = 0; type < G_N_ELEMENTS(archive->chunks); type++)
        g_free(archive->chunks[type]);
    g_free(archive->folder);
    g_free(archive);
}

bool archive_close(struct archive *archive, GError **error)
{
    OTF2_Archive_CloseEvtFiles(archive->otf2);
    OTF2_Archive_CloseDefFiles(archive->otf2);
    OTF2_Archive_Close(g_steal_pointer(&archive->otf2));
    return check_otf2(archive, error);
}

char *location_file(const char *folder, uint64_t location, const char *extension)
{
    return g_strdup_printf("%s/%" PRIu64 ".%s", folder, location, extension);
}

static bool write_bytes(const char *path, GBytes *bytes, GError **error)
{
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

bool archive_deliver_location(const struct archive *archive, uint64_t location,
                              const char *extension, const char *target, struct checksum *sum,
                              GError **error)
{
    g_autofree char *folder = g_build_filename(archive->folder, ARCHIVE_NAME, NULL);
    g_autofree char *from = location_file(folder, location, extension);
    g_autofree char *to = location_file(target, location, extension);
    g_autoptr(GBytes) bytes = check_otf2(archive, error) ? file_load(from, error) : NULL;
    if (!bytes)
        return false;
    remove(from);
    *sum = checksum_bytes(bytes);
    return write_bytes(to, bytes, error);
}

static GBytes *load(const struct archive *archive, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(archive->folder, name, NULL);
    return file_load(path, error);
}

static bool deliver(const char *target, const char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(target, name, NULL);
    return write_bytes(path, bytes, error);
}

bool archive_deliver_anchor(const struct archive *archive, const char *target, GError **error)
{
    g_autoptr(GBytes) definitions = load(archive, DEFINITIONS_FILE, error);
    GBytes *unsealed = definitions ? load(archive, ANCHOR_FILE, error) : NULL;
    if (!unsealed)
        return false;
    size_t size;
    char *text = g_bytes_unref_to_data(unsealed, &size);
    bool is_sealed = anchor_seal(text, size, checksum_bytes(definitions).hash);
    g_autoptr(GBytes) anchor = g_bytes_new_take(text, size);
    if (!is_sealed)
        return fail(error, "cannot write %s in %s: it is cut short", ANCHOR_FILE, archive->folder);
    return deliver(target, DEFINITIONS_FILE, definitions, error) &&
           deliver(target, ANCHOR_FILE, anchor, error);
}
