#include "analyzer/read/stream_definitions.h"

#include "runtime/support/lookup.h"

/* Returns whether the property is used. */
static bool describe(struct stream *stream, const struct raw_definitions *raw,
                     const struct raw_property *property)
{
    const char *name = raw_string(raw, property->name);
    if (g_str_equal(name, STREAM_DEVICE))
        stream->device = label_keep(raw_string(raw, property->value));
    else if (g_str_equal(name, STREAM_MODEL))
        stream->model = label_keep(raw_string(raw, property->value));
    else if (g_str_equal(name, STREAM_NODE_GPUS))
        stream->node_gpus = property->value;
    else
        return false;
    return true;
}

static GHashTable *index_groups(const struct raw_definitions *raw, const struct raw_group **lists)
{
    GHashTable *groups = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (struct raw_group, group, raw->groups)
        if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            lists[group->paradigm] = group;
        else if (group->type == OTF2_GROUP_TYPE_COMM_GROUP && group->paradigm != OTF2_PARADIGM_MPI)
            g_hash_table_insert(groups, GUINT_TO_POINTER(group->id), group);
    return groups;
}

/* The other end of a copy is a member of its window. */
static void add_windows(struct trace *trace, const struct raw_definitions *raw)
{
    const struct raw_group *lists[UINT8_MAX + 1] = {0}; /* by paradigm */
    g_autoptr(GHashTable) groups = index_groups(raw, lists);
    g_autoptr(GHashTable) comms = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct raw_link, comm, raw->comms)
        g_hash_table_insert(comms, GUINT_TO_POINTER(comm->id),
                            g_hash_table_lookup(groups, GUINT_TO_POINTER(comm->first)));
    FOR_EACH_IN (const struct raw_link, window, raw->windows) {
        const struct raw_group *group = g_hash_table_lookup(comms, GUINT_TO_POINTER(window->first));
        const struct raw_group *all = group ? lists[group->paradigm] : NULL;
        for (uint32_t index = 0; all && index < group->size; index++)
            if (group->members[index] < all->size &&
                g_hash_table_contains(trace->stream_ids,
                                      GSIZE_TO_POINTER(all->members[group->members[index]])))
                g_hash_table_add(trace->device_ends, GSIZE_TO_POINTER(pair_key(window->id, index)));
    }
}

static void find_attributes(struct trace *trace, struct raw_definitions *raw)
{
    uint32_t *ids = trace->gpu_attributes;
    raw_find_names(raw, raw->attributes, gpu_attribute_names, GPU_ATTRIBUTE_COUNT, ids);
    if (ids[GPU_STREAM] == NO_ID)
        raw_find_names(raw, raw->attributes, (const char *[]){"OPENCL_QUEUE_REF"}, 1,
                       &ids[GPU_STREAM]);
    for (int which = 0; raw->streams->len && which < GPU_ATTRIBUTE_COUNT; which++)
        raw->omitted[OMISSION_DEFINED_Attribute] -= ids[which] != NO_ID;
}

void stream_definitions_adopt(struct trace *trace, struct raw_definitions *raw, struct run *run)
{
    find_attributes(trace, raw);
    g_autoptr(GHashTable) streams = g_hash_table_new_full(lookup_hash, NULL, NULL, g_free);
    FOR_EACH_IN (const struct raw_location, found, raw->streams) {
        struct stream stream = {label_keep(raw_string(raw, found->name)), "", ""};
        g_hash_table_insert(streams, GSIZE_TO_POINTER(found->id),
                            g_memdup2(&stream, sizeof stream));
    }
    FOR_EACH_IN (const struct raw_property, property, raw->properties) {
        struct stream *stream = g_hash_table_lookup(streams, GSIZE_TO_POINTER(property->location));
        raw->omitted[OMISSION_DEFINED_LocationProperty] -=
            stream && describe(stream, raw, property);
    }
    for (uint32_t index = 0; index < trace->locations->len; index++) {
        const struct location *location = trace_location(trace, index);
        if (!location->is_stream)
            continue;
        struct stream *stream = g_hash_table_lookup(streams, GSIZE_TO_POINTER(location->id));
        stream->rank = location->rank;
        stream->thread = location->thread;
        run_add_stream(run, *stream);
        g_hash_table_insert(trace->stream_ids, GSIZE_TO_POINTER(location->id),
                            GUINT_TO_POINTER(index + 1));
    }
    for (int work = 0; run->streams->len && work < STAND_IN_COUNT; work++) {
        trace->stand_ins[work] = trace->regions->len;
        g_ptr_array_add(trace->regions, (void *)run->tree.stand_ins[work]);
        g_ptr_array_add(trace->sites, NULL);
    }
    if (run->streams->len)
        add_windows(trace, raw);
}
