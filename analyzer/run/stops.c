#include "analyzer/run/stops.h"

#include "runtime/support/lookup.h"

static void progress_destroy(void *data)
{
    struct comm_progress *progress = data;
    g_array_unref(progress->members);
    g_hash_table_unref(progress->entered);
    g_free(progress);
}

struct stops *stops_create(void)
{
    struct stops *stops = g_new(struct stops, 1);
    stops->stops = g_array_new(false, false, sizeof(struct stop));
    stops->comms = g_hash_table_new_full(lookup_hash, NULL, NULL, progress_destroy);
    stops->calls = LIST_OF(collective_call);
    return stops;
}

void stops_destroy(struct stops *stops)
{
    FOR_EACH_IN (struct stop, stop, stops->stops)
        g_array_unref(stop->needs);
    g_array_unref(stops->stops);
    g_hash_table_unref(stops->comms);
    g_array_unref(stops->calls);
    g_free(stops);
}
