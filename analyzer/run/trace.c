#include "analyzer/run/trace.h"

#include "runtime/support/lookup.h"

void group_destroy(struct group *group)
{
    g_free(group->members);
    g_clear_pointer(&group->indices, g_hash_table_unref);
    g_free(group);
}

struct trace *trace_create(const char *anchor)
{
    struct trace *trace = g_new0(struct trace, 1);
    trace->anchor = g_strdup(anchor);
    trace->locations = g_array_new(false, false, sizeof(struct location));
    trace->regions = g_ptr_array_new();
    trace->sites = g_ptr_array_new();
    trace->inlined = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    trace->groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)group_destroy);
    trace->comms = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trace->windows = g_hash_table_new(NULL, NULL);
    trace->file_handles = g_hash_table_new(NULL, NULL);
    trace->host_names = g_hash_table_new(NULL, NULL);
    trace->sparse_regions = g_hash_table_new(NULL, NULL);
    trace->contexts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trace->counter_slots = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    trace->file_names = g_hash_table_new(NULL, NULL);
    trace->handle_names = g_hash_table_new(NULL, NULL);
    trace->device_ends = g_hash_table_new(lookup_hash, NULL);
    trace->stream_ids = g_hash_table_new(lookup_hash, NULL);
    return trace;
}

void trace_destroy(struct trace *trace)
{
    g_free(trace->anchor);
    g_array_unref(trace->locations);
    g_free(trace->first_locations);
    g_ptr_array_unref(trace->regions);
    g_ptr_array_unref(trace->sites);
    g_clear_pointer(&trace->strings, g_hash_table_unref);
    GHashTable *tables[] = {trace->inlined,      trace->sparse_regions, trace->host_names,
                            trace->groups,       trace->comms,          trace->windows,
                            trace->file_handles, trace->contexts,       trace->counter_slots,
                            trace->file_names,   trace->handle_names,   trace->stream_ids,
                            trace->device_ends};
    for (size_t index = 0; index < G_N_ELEMENTS(tables); index++)
        g_hash_table_unref(tables[index]);
    g_free(trace);
}

char *trace_program_name(const struct trace *trace, uint32_t string)
{
    /* Other tools give the whole path. */
    const char *path = trace ? g_hash_table_lookup(trace->strings, GUINT_TO_POINTER(string)) : NULL;
    return path && *path ? g_path_get_basename(path) : NULL;
}
