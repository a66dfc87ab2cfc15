/*
 * Fuzzes the reader of event chunks and their translation, to an archive that stays in memory. The
 * input is chunks without their trailing zeros, with a mark between them. They belong to the state
 * in seed.state. Whatever they hold, the regions that come out must be known and well nested.
 */
#include "runtime/support/whole_files.h"
#include "runtime/writer/otf2_errors.h"
#include "runtime/writer/translate.h"

#define MARK "NEXT CHUNK"

static GBytes *state;
static const struct summary *current;
static OTF2_Archive *archive;
static GArray *open_regions;

OTF2_ErrorCode __real_OTF2_EvtWriter_Enter(OTF2_EvtWriter *, OTF2_AttributeList *, OTF2_TimeStamp,
                                           OTF2_RegionRef);
OTF2_ErrorCode __real_OTF2_EvtWriter_Leave(OTF2_EvtWriter *, OTF2_AttributeList *, OTF2_TimeStamp,
                                           OTF2_RegionRef);

OTF2_ErrorCode __wrap_OTF2_EvtWriter_Enter(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                           OTF2_TimeStamp ticks, OTF2_RegionRef region)
{
    g_assert_nonnull(summary_get(current, RECORD_REGION, region));
    g_array_append_val(open_regions, region);
    return __real_OTF2_EvtWriter_Enter(writer, attributes, ticks, region);
}

OTF2_ErrorCode __wrap_OTF2_EvtWriter_Leave(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                           OTF2_TimeStamp ticks, OTF2_RegionRef region)
{
    g_assert_true(open_regions->len && ticks <= trace_end_ticks(current));
    g_assert_true(g_array_index(open_regions, OTF2_RegionRef, --open_regions->len) == region);
    return __real_OTF2_EvtWriter_Leave(writer, attributes, ticks, region);
}

static OTF2_FlushType never_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                  void *caller, bool is_final)
{
    return OTF2_NO_FLUSH;
}

static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                        uint64_t size)
{
    static uint64_t chunk[OTF2_CHUNK_SIZE_MIN / sizeof(uint64_t)];
    return chunk;
}

static void take_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                      bool is_final)
{
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static const OTF2_FlushCallbacks flush_callbacks = {never_flush, NULL};
    static const OTF2_MemoryCallbacks memory_callbacks = {lend_chunk, take_back};
    otf2_errors_capture();
    state = file_map("seed.state", NULL);
    g_assert_nonnull(state);
    open_regions = g_array_new(false, false, sizeof(OTF2_RegionRef));
    archive = OTF2_Archive_Open(".", "unwritten", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_NONE, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush_callbacks, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory_callbacks, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    return 0;
}

static GBytes *unpack(const uint8_t *bytes, size_t size)
{
    g_autoptr(GArray) chunks = g_array_new(false, true, sizeof(struct chunk));
    for (size_t start = 0; start < size;) {
        const uint8_t *mark = memmem(bytes + start, size - start, MARK, strlen(MARK));
        size_t length = mark ? (size_t)(mark - bytes) - start : size - start;
        g_array_set_size(chunks, chunks->len + 1);
        memcpy(&g_array_index(chunks, struct chunk, chunks->len - 1), bytes + start,
               MIN(length, CHUNK_BYTES));
        start += length + strlen(MARK);
    }
    return g_bytes_new(chunks->data, (size_t)chunks->len * CHUNK_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(Summary) summary =
        summary_from_state(g_bytes_get_data(state, NULL), g_bytes_get_size(state), NULL);
    g_autoptr(GBytes) buffer = unpack(bytes, size);
    g_autoptr(Chunks) chunks = chunks_create(buffer, NULL);
    current = summary;
    translate_rank(summary, chunks, archive);
    g_assert_true(open_regions->len == 0);
    /* OTF2 itself objects to a time that goes back. */
    g_assert_cmpstr(otf2_error_take(), ==, NULL);
    return 0;
}
