#include "analyzer/read/archive.h"

#include <stdlib.h>

#include "analyzer/read/definitions.h"
#include "analyzer/read/files.h"
#include "analyzer/read/foreign.h"
#include "analyzer/read/stream_definitions.h"
#include "analyzer/run/classify.h"
#include "analyzer/run/classify_gpu.h"
#include "runtime/support/lookup.h"

/* Tables of numbers, in which a missing key reads as NO_ID. */
static void set_number(GHashTable *table, uint64_t key, uint32_t number)
{
    g_hash_table_insert(table, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(number + 1));
}

static uint32_t get_number(GHashTable *table, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GSIZE_TO_POINTER(key))) - 1;
}

static const struct raw_group *locations_of(const struct raw_definitions *raw,
                                            OTF2_Paradigm paradigm)
{
    FOR_EACH_IN (const struct raw_group, group, raw->groups)
        if (group->type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group->paradigm == paradigm)
            return group;
    return NULL;
}

static int compare_locations(const void *left, const void *right)
{
    const struct location *first = left;
    const struct location *second = right;
    int order =
        COMPARE(pair_key(first->rank, first->is_stream), pair_key(second->rank, second->is_stream));
    return order ? order : COMPARE(first->id, second->id);
}

/* The processes' ranks: as MPI numbers them, then in the order of their definitions. */
static GHashTable *number_processes(const struct raw_definitions *raw)
{
    g_autoptr(GHashTable) processes = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_IN (const struct raw_location, location, raw->locations)
        set_number(processes, location->id, location->process);
    GHashTable *ranks = g_hash_table_new(NULL, NULL);
    const struct raw_group *world = locations_of(raw, OTF2_PARADIGM_MPI);
    for (uint32_t index = 0; world && index < world->size; index++) {
        uint32_t process = get_number(processes, world->members[index]);
        if (process != NO_ID && get_number(ranks, process) == NO_ID)
            set_number(ranks, process, g_hash_table_size(ranks));
    }
    FOR_EACH_IN (const struct raw_location, location, raw->locations)
        if (get_number(ranks, location->process) == NO_ID)
            set_number(ranks, location->process, g_hash_table_size(ranks));
    return ranks;
}

/* A stream is in its process, or in a group that the process has created. */
static void add_streams(struct trace *trace, struct raw_definitions *raw, GHashTable *ranks,
                        GHashTable *hosts)
{
    g_autoptr(GHashTable) creators = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct raw_link, process, raw->processes)
        set_number(creators, process->id, process->second);
    FOR_EACH_IN (const struct raw_location, found, raw->streams) {
        uint32_t process = get_number(ranks, found->process) != NO_ID
                               ? found->process
                               : get_number(creators, found->process);
        struct location location = {found->id,
                                    found->events,
                                    get_number(ranks, process),
                                    0,
                                    get_number(hosts, process),
                                    .is_stream = true};
        if (location.rank == NO_ID)
            raw->omitted[OMISSION_STREAMS]++;
        else
            g_array_append_val(trace->locations, location);
    }
}

static void add_locations(struct trace *trace, struct raw_definitions *raw)
{
    g_autoptr(GHashTable) ranks = number_processes(raw);
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct raw_link, process, raw->processes)
        set_number(hosts, process->id, process->first);
    FOR_EACH_IN (const struct raw_location, found, raw->locations) {
        struct location location = {found->id, found->events, get_number(ranks, found->process), 0,
                                    get_number(hosts, found->process)};
        g_array_append_val(trace->locations, location);
    }
    add_streams(trace, raw, ranks, hosts);
    g_array_sort(trace->locations, compare_locations);
    trace->rank_count = g_hash_table_size(ranks);
    trace->first_locations = g_new0(uint32_t, trace->rank_count + 1);
    for (uint32_t index = 0; index < trace->locations->len; index++) {
        struct location *location = &g_array_index(trace->locations, struct location, index);
        location->thread = index - trace->first_locations[location->rank];
        trace->first_locations[location->rank + 1] = index + 1;
    }
}

/* NULL if a member is not known. */
static struct group *resolve_group(const struct trace *trace, const struct raw_group *found,
                                   const struct raw_group *all, GHashTable *indices)
{
    struct group *group = g_new(struct group, 1);
    *group = (struct group){
        .size = found->type == OTF2_GROUP_TYPE_COMM_SELF ? 1 : found->size,
        .is_team = found->paradigm != OTF2_PARADIGM_MPI,
        .is_self = found->type == OTF2_GROUP_TYPE_COMM_SELF,
        .has_world_peers = found->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
        .members = g_new0(uint32_t, found->size + 1),
    };
    bool is_identity = true;
    for (uint32_t index = 0; index < found->size && !group->is_self; index++) {
        uint32_t location = all && found->members[index] < all->size
                                ? get_number(indices, all->members[found->members[index]])
                                : NO_ID;
        if (location == NO_ID || trace_location(trace, location)->is_stream) {
            group_destroy(group);
            return NULL;
        }
        group->members[index] = group->is_team ? location : trace_location(trace, location)->rank;
        is_identity &= group->members[index] == index;
    }
    group->indices = is_identity ? NULL : g_hash_table_new(NULL, NULL);
    for (uint32_t index = 0; group->indices && index < group->size; index++)
        set_number(group->indices, group->members[index], index);
    return group;
}

static GHashTable *index_locations(const struct trace *trace)
{
    GHashTable *indices = g_hash_table_new(lookup_hash, NULL);
    for (uint32_t index = 0; index < trace->locations->len; index++)
        set_number(indices, trace_location(trace, index)->id, index);
    return indices;
}

static void add_seals(struct trace *trace, const struct raw_definitions *raw, GHashTable *indices)
{
    FOR_EACH_IN (const struct raw_property, property, raw->properties) {
        uint32_t index = get_number(indices, property->location);
        for (int seal = 0; index != NO_ID && seal < SEAL_COUNT; seal++)
            if (g_str_equal(raw_string(raw, property->name), seal_names[seal]))
                g_array_index(trace->locations, struct location, index).seals[seal] =
                    property->value;
    }
}

static void add_comms(struct trace *trace, const struct raw_definitions *raw, GHashTable *indices,
                      uint64_t *redefined)
{
    const struct raw_group *ranks = locations_of(raw, OTF2_PARADIGM_MPI);
    const struct raw_group *threads = locations_of(raw, OTF2_PARADIGM_OPENMP);
    FOR_EACH_IN (const struct raw_group, found, raw->groups) {
        bool is_mpi = found->paradigm == OTF2_PARADIGM_MPI;
        if ((found->type != OTF2_GROUP_TYPE_COMM_GROUP &&
             found->type != OTF2_GROUP_TYPE_COMM_SELF) ||
            (!is_mpi && found->paradigm != OTF2_PARADIGM_OPENMP))
            continue;
        struct group *group = resolve_group(trace, found, is_mpi ? ranks : threads, indices);
        const struct group *first = g_hash_table_lookup(trace->groups, GUINT_TO_POINTER(found->id));
        *redefined += first != NULL;
        /* EZTrace gives the ids of the world and its copies to groups of one rank as well. */
        if (group && first && first->size >= group->size)
            group_destroy(group);
        else if (group)
            g_hash_table_insert(trace->groups, GUINT_TO_POINTER(found->id), group);
    }
    FOR_EACH_IN (const struct raw_link, found, raw->comms) {
        struct comm comm = {g_hash_table_lookup(trace->groups, GUINT_TO_POINTER(found->first)),
                            g_hash_table_lookup(trace->groups, GUINT_TO_POINTER(found->second))};
        if (comm.local && comm.local->size &&
            (comm.remote ? !comm.remote->is_team : found->second == OTF2_UNDEFINED_GROUP))
            g_hash_table_insert(trace->comms, GUINT_TO_POINTER(found->id),
                                g_memdup2(&comm, sizeof comm));
    }
    FOR_EACH_IN (const struct raw_link, window, raw->windows)
        set_number(trace->windows, window->id, window->first);
    FOR_EACH_IN (const struct raw_handle, handle, raw->file_handles)
        if (handle->comm != OTF2_UNDEFINED_COMM)
            set_number(trace->file_handles, handle->id, handle->comm);
}

/* NULL unless the description is that of a site; see conventions.h. */
static const struct site *parse_site(struct calltree *tree, const struct region *region,
                                     const char *description)
{
    if (!g_str_has_prefix(description, SITE_AT))
        return NULL;
    g_autofree char *file = g_strdup(description + strlen(SITE_AT));
    for (char *colon = file + strlen(file); colon-- > file;) {
        char *rest = colon;
        uint64_t line =
            *colon == ':' && g_ascii_isdigit(colon[1]) ? strtoull(colon + 1, &rest, 10) : 0;
        if (rest > colon && g_str_has_prefix(rest, SITE_BY)) {
            *colon = '\0';
            return calltree_site(tree,
                                 &(struct site){0, region, rest + strlen(SITE_BY), file, line});
        }
    }
    return NULL;
}

/* Returns the rest of the description. */
static const char *parse_inlined(struct trace *trace, uint32_t id, const char *description)
{
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    while (g_str_has_prefix(description, SITE_THROUGH)) {
        char *rest;
        uint64_t inlined = strtoull(description + strlen(SITE_THROUGH), &rest, 10);
        struct region *region =
            inlined < trace->dense_regions ? trace->regions->pdata[inlined] : NULL;
        if (region && region->traits & TRAIT_CALLER)
            g_ptr_array_add(regions, region);
        description = rest + (*rest == ' ');
    }
    if (regions->len)
        g_hash_table_insert(trace->inlined, GUINT_TO_POINTER(id), g_steal_pointer(&regions));
    return description;
}

static uint32_t place_region(struct trace *trace, uint32_t id)
{
    if (id < trace->dense_regions)
        return id;
    set_number(trace->sparse_regions, id, trace->regions->len);
    g_ptr_array_add(trace->regions, NULL);
    g_ptr_array_add(trace->sites, NULL);
    return trace->regions->len - 1;
}

static void add_regions(struct trace *trace, const struct raw_definitions *raw,
                        struct calltree *tree)
{
    trace->dense_regions = raw->regions->len;
    g_ptr_array_set_size(trace->regions, (int)trace->dense_regions);
    g_ptr_array_set_size(trace->sites, (int)trace->dense_regions);
    struct habits habits = trace->is_ours ? (struct habits){0} : foreign_habits(raw);
    FOR_EACH_IN (const struct raw_region, found, raw->regions) {
        struct region model = classify_otf2(found->paradigm, found->role, found->flags);
        model.name = raw_string(raw, found->name);
        model.linkage = raw_string(raw, found->linkage);
        model.file = raw_string(raw, found->file);
        model.line = found->line;
        classify_for_gpus(&model, found->paradigm, found->role);
        classify_unmarked(&model, habits);
        uint32_t index = place_region(trace, found->id);
        const struct region *region = trace->regions->pdata[index] = calltree_region(tree, &model);
        if (trace->is_ours)
            trace->sites->pdata[index] = (void *)parse_site(
                tree, region, parse_inlined(trace, index, raw_string(raw, found->description)));
    }
}

static void add_hosts(const struct trace *trace, const struct raw_definitions *raw,
                      GPtrArray *names)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const struct location, location, trace->locations)
        if (location->events)
            g_hash_table_add(used, GUINT_TO_POINTER(location->host));
    FOR_EACH_IN (const struct raw_link, host, raw->hosts)
        if (g_hash_table_contains(used, GUINT_TO_POINTER(host->id)))
            g_ptr_array_add(names, g_strdup(raw_string(raw, host->first)));
}

static bool has_property(OTF2_Reader *reader, const char *name)
{
    bool value = false;
    OTF2_Reader_GetBoolProperty(reader, name, &value);
    return value;
}

static bool read_properties(struct trace *trace, OTF2_Reader *reader, struct run *run,
                            GError **error)
{
    char *creator = NULL;
    char *version = NULL;
    OTF2_Reader_GetCreator(reader, &creator);
    OTF2_Reader_GetProperty(reader, PROPERTY_VERSION, &version);
    g_free(run->creator);
    run->creator = g_utf8_make_valid(creator ? creator : "", -1);
    run->is_ours = trace->is_ours = version != NULL;
    run->is_complete &= !has_property(reader, PROPERTY_INCOMPLETE);
    trace->hides_messages = has_property(reader, PROPERTY_MESSAGES_FILTERED);
    bool is_known = !version || g_ascii_strtoull(version, NULL, 10) <= TRACE_FORMAT_VERSION;
    free(creator);
    free(version);
    return is_known || fail(error, "%s is from a later Waitline (%s); use that one", trace->anchor,
                            run->creator);
}

static void adopt(struct trace *trace, struct raw_definitions *raw, struct run *run)
{
    trace->ns_per_tick = 1e9 / (double)raw->ticks_per_second;
    trace->origin_ticks = raw->origin_ticks;
    trace->end_ticks = raw->origin_ticks + raw->length_ticks;
    trace->strings = g_hash_table_ref(raw->strings);
    FOR_EACH_IN (const struct raw_link, host, raw->hosts)
        g_hash_table_insert(trace->host_names, GUINT_TO_POINTER(host->id),
                            raw_string(raw, host->first));
    add_locations(trace, raw);
    g_autoptr(GHashTable) indices = index_locations(trace);
    if (trace->is_ours)
        add_seals(trace, raw, indices);
    add_comms(trace, raw, indices, &raw->omitted[OMISSION_REDEFINED]);
    add_regions(trace, raw, &run->tree);
    raw_find_names(raw, raw->attributes, attribute_names, ATTRIBUTE_COUNT, trace->attributes);
    raw_find_names(raw, raw->parameters, parameter_names, PARAMETER_COUNT, trace->parameters);
    run_set_rank_count(run, trace->rank_count);
    stream_definitions_adopt(trace, raw, run);
    if (!trace->is_ours)
        foreign_adopt(trace, raw, run);
    if (!run->hosts->len)
        add_hosts(trace, raw, run->hosts);
    if (!run->start_unix_seconds)
        run->start_unix_seconds = (int64_t)(raw->wall_ns / 1000000000);
}

OTF2_Reader *archive_open(const char *anchor)
{
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    if (reader)
        OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    return reader;
}

bool archive_read(const char *anchor, struct run *run, GError **error)
{
    uint64_t definitions_hash;
    OTF2_Reader *reader = anchor_is_whole(anchor, &definitions_hash) ? archive_open(anchor) : NULL;
    if (!reader)
        return fail(error, "%s is not an OTF2 anchor file, or it is damaged", anchor);
    g_autoptr(Trace) trace = trace_create(anchor);
    g_autofree char *path = archive_path(anchor, ".def");
    bool is_read = read_properties(trace, reader, run, error);
    if (is_read && file_state(path) != FILE_WHOLE)
        is_read =
            fail(error, "cannot read the trace's definitions: %s is missing or cut short", path);
    if (is_read && !file_has_hash(path, definitions_hash))
        is_read =
            fail(error, "cannot read the trace's definitions: the checksum of %s is wrong", path);
    if (is_read) {
        struct raw_definitions raw;
        is_read = (raw_definitions_read(&raw, reader, trace->is_ours) && raw.locations->len) ||
                  fail(error, "cannot read the trace's definitions: %s is damaged", path);
        if (is_read)
            adopt(trace, &raw, run);
        raw_definitions_deinit(&raw);
    }
    OTF2_Reader_Close(reader);
    if (is_read)
        run->trace = g_steal_pointer(&trace);
    return is_read;
}
