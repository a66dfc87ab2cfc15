#include "analyzer/read/definitions.h"

#include <math.h>

#define RAW ((struct raw_definitions *)data)

static OTF2_CallbackCode keep(GArray *list, const void *element)
{
    g_array_append_vals(list, element, 1);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t rate, uint64_t origin, uint64_t length,
                                  uint64_t wall_ns)
{
    RAW->ticks_per_second = rate;
    RAW->origin_ticks = origin;
    RAW->length_ticks = length;
    RAW->wall_ns = wall_ns == OTF2_UNDEFINED_TIMESTAMP ? 0 : wall_ns;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    g_hash_table_insert(RAW->strings, GUINT_TO_POINTER(id), g_utf8_make_valid(text, -1));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef linkage, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line)
{
    return keep(RAW->regions, &(struct raw_region){id, name, linkage, file, line, role, paradigm,
                                                   description, flags});
}

static OTF2_CallbackCode on_host(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    return keep(RAW->hosts, &(struct raw_link){id, name});
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef host,
                                    OTF2_LocationGroupRef creator)
{
    return keep(RAW->processes, &(struct raw_link){id, host, creator});
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process)
{
    bool is_stream = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD || is_stream)
        return keep(is_stream ? RAW->streams : RAW->locations,
                    &(struct raw_location){id, events, process, name});
    RAW->omitted[type == OTF2_LOCATION_TYPE_METRIC ? OMISSION_METRIC_LOCATIONS
                                                   : OMISSION_OTHER_LOCATIONS]++;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_property(void *data, OTF2_LocationRef location, OTF2_StringRef name,
                                     OTF2_Type type, OTF2_AttributeValue value)
{
    RAW->omitted[OMISSION_DEFINED_LocationProperty]++;
    if (type != OTF2_TYPE_UINT64 && type != OTF2_TYPE_UINT32 && type != OTF2_TYPE_STRING)
        return OTF2_CALLBACK_SUCCESS;
    return keep(RAW->properties,
                &(struct raw_property){location, name,
                                       type == OTF2_TYPE_UINT64 ? value.uint64 : value.uint32});
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t size, const uint64_t *members)
{
    return keep(RAW->groups, &(struct raw_group){id, type, paradigm, flags, size,
                                                 g_memdup2(members, size * sizeof *members)});
}

static OTF2_CallbackCode on_comm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    return keep(RAW->comms, &(struct raw_link){id, group, OTF2_UNDEFINED_GROUP});
}

static OTF2_CallbackCode on_intercomm(void *data, OTF2_CommRef id, OTF2_StringRef name,
                                      OTF2_GroupRef first, OTF2_GroupRef second,
                                      OTF2_CommRef common, OTF2_CommFlag flags)
{
    return keep(RAW->comms, &(struct raw_link){id, first, second});
}

static OTF2_CallbackCode on_window(void *data, OTF2_RmaWinRef id, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    return keep(RAW->windows, &(struct raw_link){id, comm});
}

static OTF2_CallbackCode on_file_handle(void *data, OTF2_IoHandleRef id, OTF2_StringRef name,
                                        OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                        OTF2_IoHandleFlag flags, OTF2_CommRef comm,
                                        OTF2_IoHandleRef parent)
{
    return keep(RAW->file_handles, &(struct raw_handle){id, name, file, comm});
}

static OTF2_CallbackCode on_file(void *data, OTF2_IoFileRef id, OTF2_StringRef name,
                                 OTF2_SystemTreeNodeRef scope)
{
    return keep(RAW->files, &(struct raw_link){id, name});
}

static OTF2_CallbackCode on_io_paradigm(void *data, OTF2_IoParadigmRef id,
                                        OTF2_StringRef identification, OTF2_StringRef name,
                                        OTF2_IoParadigmClass class, OTF2_IoParadigmFlag flags,
                                        uint8_t count, const OTF2_IoParadigmProperty *properties,
                                        const OTF2_Type *types, const OTF2_AttributeValue *values)
{
    RAW->has_io_paradigm = true;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef place, OTF2_CallingContextRef parent)
{
    return keep(RAW->contexts, &(struct raw_link){id, region, parent});
}

static OTF2_CallbackCode on_metric(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType source,
                                   OTF2_MetricMode mode, OTF2_Type type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    double scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return keep(RAW->metrics, &(struct raw_metric){id, name, unit, mode, scale});
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    GArray *list = g_array_append_vals(g_array_new(false, false, sizeof *members), members, count);
    return keep(RAW->metric_classes,
                &(struct raw_metric_class){id, occurrence == OTF2_METRIC_SYNCHRONOUS_STRICT, list});
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    RAW->omitted[OMISSION_DEFINED_Attribute]++;
    return keep(RAW->attributes, &(struct raw_link){id, name});
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    return keep(RAW->parameters, &(struct raw_link){id, name});
}

/* Each takes only the first of its callback's parameters. */
#define X(name)                                       \
    static OTF2_CallbackCode count_##name(void *data) \
    {                                                 \
        RAW->omitted[OMISSION_DEFINED_##name]++;      \
        return OTF2_CALLBACK_SUCCESS;                 \
    }
UNUSED_DEFINITIONS(X)
#undef X

static void count_unused(OTF2_GlobalDefReaderCallbacks *callbacks)
{
#define X(name) OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, (void *)count_##name);
    UNUSED_DEFINITIONS(X)
#undef X
}

static void listen_to(OTF2_Reader *reader, OTF2_GlobalDefReader *source,
                      struct raw_definitions *raw, bool is_ours)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_host);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercomm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_file_handle);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoDirectoryCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoParadigmCallback(callbacks, on_io_paradigm);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    if (!is_ours)
        count_unused(callbacks);
    /* These two count themselves, until those for GPUs are known. */
    OTF2_GlobalDefReaderCallbacks_SetLocationPropertyCallback(callbacks, on_property);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, callbacks, raw);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
}

bool raw_definitions_read(struct raw_definitions *raw, OTF2_Reader *reader, bool is_ours)
{
    *raw = (struct raw_definitions){
        .strings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .regions = LIST_OF(raw_region),
        .locations = LIST_OF(raw_location),
        .streams = LIST_OF(raw_location),
        .properties = LIST_OF(raw_property),
        .groups = LIST_OF(raw_group),
        .processes = LIST_OF(raw_link),
        .hosts = LIST_OF(raw_link),
        .comms = LIST_OF(raw_link),
        .windows = LIST_OF(raw_link),
        .file_handles = LIST_OF(raw_handle),
        .attributes = LIST_OF(raw_link),
        .parameters = LIST_OF(raw_link),
        .files = LIST_OF(raw_link),
        .contexts = LIST_OF(raw_link),
        .metrics = LIST_OF(raw_metric),
        .metric_classes = LIST_OF(raw_metric_class),
    };
    uint64_t expected = 0;
    uint64_t found = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &expected);
    OTF2_GlobalDefReader *source = OTF2_Reader_GetGlobalDefReader(reader);
    if (!source)
        return false;
    listen_to(reader, source, raw, is_ours);
    return OTF2_Reader_ReadGlobalDefinitions(reader, source, expected, &found) == OTF2_SUCCESS &&
           found == expected && raw->ticks_per_second;
}

void raw_definitions_deinit(struct raw_definitions *raw)
{
    g_hash_table_unref(raw->strings);
    FOR_EACH_IN (struct raw_group, group, raw->groups)
        g_free(group->members);
    FOR_EACH_IN (struct raw_metric_class, class, raw->metric_classes)
        g_array_unref(class->members);
    GArray *lists[] = {raw->regions,    raw->locations, raw->properties,     raw->groups,
                       raw->processes,  raw->hosts,     raw->comms,          raw->attributes,
                       raw->parameters, raw->windows,   raw->file_handles,   raw->files,
                       raw->contexts,   raw->metrics,   raw->metric_classes, raw->streams};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_array_unref(lists[index]);
}

char *raw_string(const struct raw_definitions *raw, uint32_t id)
{
    char *text = g_hash_table_lookup(raw->strings, GUINT_TO_POINTER(id));
    return text ? text : "";
}

void raw_find_names(const struct raw_definitions *raw, const GArray *links,
                    const char *const *names, size_t count, uint32_t *ids)
{
    for (size_t index = 0; index < count; index++) {
        ids[index] = OTF2_UNDEFINED_UINT32;
        FOR_EACH_IN (const struct raw_link, link, links)
            if (g_str_equal(raw_string(raw, link->first), names[index]))
                ids[index] = link->id;
    }
}
