#include "runtime/writer/gpu_definitions.h"

#include "runtime/format/gpu_conventions.h"
#include "runtime/writer/archive.h"

struct definer {
    OTF2_GlobalDefWriter *writer;
    struct definitions *definitions;
    uint32_t next_group; /* of locations */
    GArray *members;     /* each rank's first thread, and then its streams */
};

static OTF2_StringRef string(const struct definer *definer, const char *text)
{
    return definitions_string(definer->definitions, text);
}

static void define_conventions(const struct definer *definer)
{
    OTF2_GlobalDefWriter_WriteParadigm(definer->writer, OTF2_PARADIGM_CUDA, string(definer, "CUDA"),
                                       OTF2_PARADIGM_CLASS_ACCELERATOR);
    OTF2_GlobalDefWriter_WriteParadigmProperty(definer->writer, OTF2_PARADIGM_CUDA,
                                               OTF2_PARADIGM_PROPERTY_RMA_ONLY, OTF2_TYPE_UINT8,
                                               (OTF2_AttributeValue){.uint8 = OTF2_TRUE});
    for (int id = 0; id < GPU_ATTRIBUTE_COUNT; id++)
        OTF2_GlobalDefWriter_WriteAttribute(
            definer->writer, ATTRIBUTE_COUNT + id, string(definer, gpu_attribute_names[id]), 0,
            id == GPU_STREAM ? OTF2_TYPE_LOCATION : OTF2_TYPE_UINT64);
}

static void add_text(const struct definer *definer, uint64_t location, const char *name,
                     const char *text)
{
    if (!*text)
        return;
    OTF2_AttributeValue value = {.stringRef = string(definer, text)};
    OTF2_GlobalDefWriter_WriteLocationProperty(definer->writer, location, string(definer, name),
                                               OTF2_TYPE_STRING, value);
}

static void define_stream(const struct definer *definer, uint64_t location, uint32_t group,
                          const struct stream_outline *lane)
{
    const struct gpu_stream_record *stream = &lane->stream;
    g_autofree char *name =
        lane->lane ? g_strdup_printf("%s.%u", stream->name, lane->lane) : g_strdup(stream->name);
    OTF2_GlobalDefWriter_WriteLocation(definer->writer, location, string(definer, name),
                                       OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, lane->events, group);
    add_text(definer, location, STREAM_DEVICE, stream->identity.uuid);
    add_text(definer, location, STREAM_MODEL, stream->identity.model);
    if (stream->node_gpus)
        OTF2_GlobalDefWriter_WriteLocationProperty(
            definer->writer, location, string(definer, STREAM_NODE_GPUS), OTF2_TYPE_UINT64,
            (OTF2_AttributeValue){.uint64 = stream->node_gpus});
}

static void define_rank(struct definer *definer, uint32_t number, const struct rank_outline *rank)
{
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL); /* by device; none has the id 0 */
    g_array_append_vals(definer->members, &(uint64_t){location_id(number, 0)}, 1);
    uint32_t next_thread = rank->event_counts->len;
    FOR_EACH_IN (const struct stream_outline, lane, rank->streams) {
        void *device = GUINT_TO_POINTER(lane->stream.device);
        uint32_t group = GPOINTER_TO_UINT(g_hash_table_lookup(groups, device));
        if (!group) {
            group = definer->next_group++;
            g_hash_table_insert(groups, device, GUINT_TO_POINTER(group));
            g_autofree char *name =
                g_strdup_printf("CUDA device %u of rank %u", lane->stream.device, number);
            OTF2_GlobalDefWriter_WriteLocationGroup(definer->writer, group, string(definer, name),
                                                    OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
                                                    rank->host->id + 1, number);
        }
        uint64_t location = location_id(number, next_thread++);
        define_stream(definer, location, group, lane);
        g_array_append_val(definer->members, location);
    }
}

void gpu_define_all(OTF2_GlobalDefWriter *writer, struct definitions *definitions,
                    const struct outline *outline)
{
    if (!outline->has_gpus)
        return;
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(uint64_t));
    struct definer definer = {writer, definitions, outline->ranks->len, members};
    define_conventions(&definer);
    const struct rank_outline *ranks = (const struct rank_outline *)outline->ranks->data;
    for (uint32_t rank = 0; rank < outline->ranks->len; rank++)
        if (ranks[rank].streams)
            define_rank(&definer, rank, &ranks[rank]);
    if (members->len)
        definitions_add_gpu_locations(definitions, (const uint64_t *)members->data, members->len);
    uint64_t first = 0;
    for (uint32_t rank = 0; rank < outline->ranks->len; rank++)
        if (ranks[rank].streams) {
            definitions_add_gpu_window(definitions, rank, first, 1 + ranks[rank].streams->len);
            first += 1 + ranks[rank].streams->len;
        }
}
