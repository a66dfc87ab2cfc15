#include "analyzer/run/trace.h"

void trace_destroy(struct trace *trace)
{
    g_free(trace->anchor);
    g_array_unref(trace->locations);
    g_free(trace->first_locations);
    g_ptr_array_unref(trace->regions);
    g_hash_table_unref(trace->groups);
    g_hash_table_unref(trace->comms);
    g_free(trace);
}
