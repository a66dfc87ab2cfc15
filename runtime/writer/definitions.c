#include "runtime/writer/definitions.h"

#include <inttypes.h>

#include "runtime/support/lookup.h"
#include "runtime/writer/archive.h"
#include "runtime/writer/gpu_events.h"
#include "runtime/writer/translate.h"

enum { MAX_STRING_BYTES = 64 << 10 }; /* a definition must fit an OTF2 chunk */
enum family { STRINGS, REGIONS, GROUPS, COMMS, WINDOWS, FILES, FAMILIES };

struct definitions {
    OTF2_GlobalDefWriter *writer;
    GHashTable *ids[FAMILIES]; /* by a text that tells one definition from another */
    GHashTable *known_regions; /* these two by the hash of a record, which is quicker */
    GHashTable *known_groups;
    uint32_t rank_count;
    uint64_t *first_threads; /* each rank's place in the group of all threads */
    uint32_t handle_count;
};

static const struct {
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} region_classes[REGION_KIND_COUNT] = {
    [REGION_FUNCTION] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_MPI] = {OTF2_REGION_ROLE_UNKNOWN, OTF2_PARADIGM_MPI},
    [REGION_USER] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
    [REGION_OMP_PARALLEL] = {OTF2_REGION_ROLE_PARALLEL, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_BARRIER] = {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_IMPLICIT_BARRIER] = {OTF2_REGION_ROLE_IMPLICIT_BARRIER, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_CRITICAL] = {OTF2_REGION_ROLE_CRITICAL, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_TASK] = {OTF2_REGION_ROLE_TASK, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_TASKWAIT] = {OTF2_REGION_ROLE_TASK_WAIT, OTF2_PARADIGM_OPENMP},
    [REGION_IO] = {OTF2_REGION_ROLE_UNKNOWN, OTF2_PARADIGM_NONE},
    [REGION_CALLER] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING},
    [REGION_CALL_SITE] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING},
    [REGION_FLUSH] = {OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM},
    [REGION_POOL] = {OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_USER},
    [REGION_OMP_LOCK] = {OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_LOOP] = {OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_OPENMP},
    [REGION_OMP_SECTIONS] = {OTF2_REGION_ROLE_SECTIONS, OTF2_PARADIGM_OPENMP},
    [REGION_GPU_CALL] = {OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_CUDA},
    [REGION_GPU_KERNEL] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA},
};

struct definitions *definitions_create(OTF2_GlobalDefWriter *writer)
{
    struct definitions *definitions = g_new0(struct definitions, 1);
    definitions->writer = writer;
    for (int family = 0; family < FAMILIES; family++)
        definitions->ids[family] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    definitions->known_regions = g_hash_table_new(NULL, NULL);
    definitions->known_groups = g_hash_table_new(NULL, NULL);
    definitions_string(definitions, "");
    return definitions;
}

void definitions_destroy(struct definitions *definitions)
{
    for (int family = 0; family < FAMILIES; family++)
        g_hash_table_unref(definitions->ids[family]);
    g_hash_table_unref(definitions->known_regions);
    g_hash_table_unref(definitions->known_groups);
    g_free(definitions->first_threads);
    g_free(definitions);
}

/* Takes the key. Returns true if the definition is new, and so is still to be written. */
static bool intern(struct definitions *definitions, enum family family, char *key, uint32_t *id)
{
    void *known;
    if (g_hash_table_lookup_extended(definitions->ids[family], key, NULL, &known)) {
        *id = GPOINTER_TO_UINT(known);
        g_free(key);
        return false;
    }
    *id = g_hash_table_size(definitions->ids[family]);
    g_hash_table_insert(definitions->ids[family], key, GUINT_TO_POINTER(*id));
    return true;
}

OTF2_StringRef definitions_string(struct definitions *definitions, const char *text)
{
    char *valid = g_utf8_make_valid(text, (gssize)MIN(strlen(text), MAX_STRING_BYTES));
    uint32_t id;
    if (intern(definitions, STRINGS, valid, &id))
        OTF2_GlobalDefWriter_WriteString(definitions->writer, id, valid);
    return id;
}

static uint32_t define_group(struct definitions *definitions, OTF2_GroupType type,
                             OTF2_Paradigm paradigm, const uint64_t *members, uint32_t count)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)members,
                                                          count * sizeof *members);
    uint32_t id;
    if (intern(definitions, GROUPS, g_strdup_printf("%u %u %s", type, paradigm, digest), &id))
        OTF2_GlobalDefWriter_WriteGroup(definitions->writer, id, 0, type, paradigm,
                                        OTF2_GROUP_FLAG_NONE, count, members);
    return id;
}

/* By this, other tools name a communicator or a window that has no name. */
static void define_template(struct definitions *definitions, OTF2_Paradigm paradigm,
                            OTF2_ParadigmProperty property, const char *text)
{
    OTF2_GlobalDefWriter_WriteParadigmProperty(
        definitions->writer, paradigm, property, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = definitions_string(definitions, text)});
}

/* No event enters it. Scalasca makes it the root of its call tree, and stops if it is missing. */
static OTF2_StringRef define_program(struct definitions *definitions, const char *program)
{
    g_autofree char *base = g_path_get_basename(program);
    OTF2_StringRef name = definitions_string(definitions, program);
    uint32_t id;
    if (intern(definitions, REGIONS, g_strdup_printf("program %u", name), &id))
        OTF2_GlobalDefWriter_WriteRegion(
            definitions->writer, id, definitions_string(definitions, base), name, 0,
            OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_FLAG_NONE,
            OTF2_UNDEFINED_STRING, 0, 0);
    return name;
}

static void define_conventions(struct definitions *definitions)
{
    static const OTF2_Type types[ATTRIBUTE_COUNT] = {
        OTF2_TYPE_UINT64, OTF2_TYPE_COMM,    OTF2_TYPE_UINT32, OTF2_TYPE_UINT32,
        OTF2_TYPE_UINT64, OTF2_TYPE_RMA_WIN, OTF2_TYPE_GROUP};
    OTF2_GlobalDefWriter *writer = definitions->writer;
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI,
                                       definitions_string(definitions, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    define_template(definitions, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                    "Comm ${id}");
    define_template(definitions, OTF2_PARADIGM_MPI, OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE,
                    "Win ${id}");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP,
                                       definitions_string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    define_template(definitions, OTF2_PARADIGM_OPENMP, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE,
                    "Thread team ${id}");
    OTF2_StringRef posix = definitions_string(definitions, "POSIX");
    OTF2_GlobalDefWriter_WriteIoParadigm(writer, 0, posix, posix, OTF2_IO_PARADIGM_CLASS_SERIAL,
                                         OTF2_IO_PARADIGM_FLAG_OS, 0, NULL, NULL, NULL);
    for (int id = 0; id < ATTRIBUTE_COUNT; id++)
        OTF2_GlobalDefWriter_WriteAttribute(
            writer, id, definitions_string(definitions, attribute_names[id]), 0, types[id]);
    for (int id = 0; id < PARAMETER_COUNT; id++)
        OTF2_GlobalDefWriter_WriteParameter(writer, id,
                                            definitions_string(definitions, parameter_names[id]),
                                            OTF2_PARAMETER_TYPE_UINT64);
}

void definitions_start(struct definitions *definitions, const uint32_t *thread_counts,
                       uint32_t rank_count)
{
    define_conventions(definitions);
    definitions->rank_count = rank_count;
    definitions->first_threads = g_new(uint64_t, rank_count);
    g_autofree uint64_t *masters = g_new(uint64_t, rank_count);
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        masters[rank] = location_id(rank, 0);
        definitions->first_threads[rank] = threads->len;
        for (uint32_t thread = 0; thread < MAX(thread_counts[rank], 1); thread++)
            g_array_append_vals(threads, &(uint64_t){location_id(rank, thread)}, 1);
    }
    define_group(definitions, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, masters,
                 rank_count);
    define_group(definitions, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
                 (const uint64_t *)threads->data, threads->len);
}

void definitions_add_gpu_locations(struct definitions *definitions, const uint64_t *locations,
                                   uint32_t count)
{
    define_group(definitions, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_CUDA, locations, count);
}

static char *gpu_key(uint32_t rank)
{
    return g_strdup_printf("GPUs of %u", rank);
}

void definitions_add_gpu_window(struct definitions *definitions, uint32_t rank, uint64_t first,
                                uint32_t count)
{
    g_autofree uint64_t *members = g_new(uint64_t, count);
    for (uint32_t index = 0; index < count; index++)
        members[index] = first + index;
    uint32_t group =
        define_group(definitions, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA, members, count);
    uint32_t comm;
    uint32_t window;
    intern(definitions, COMMS, gpu_key(rank), &comm);
    intern(definitions, WINDOWS, gpu_key(rank), &window);
    OTF2_GlobalDefWriter_WriteComm(definitions->writer, comm, 0, group, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteRmaWin(definitions->writer, window, 0, comm, OTF2_RMA_WIN_FLAG_NONE);
}

void definitions_add_seals(struct definitions *definitions, uint64_t location,
                           const uint64_t seals[SEAL_COUNT])
{
    for (int seal = 0; seal < SEAL_COUNT; seal++)
        if (seals[seal])
            OTF2_GlobalDefWriter_WriteLocationProperty(
                definitions->writer, location, definitions_string(definitions, seal_names[seal]),
                OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = seals[seal]});
}

static void map(struct id_maps *maps, OTF2_MappingType type, uint32_t local, uint32_t global)
{
    if (!maps->maps[type])
        maps->maps[type] = g_array_new(false, false, sizeof(uint32_t));
    while (maps->maps[type]->len <= local)
        g_array_append_vals(maps->maps[type], &(uint32_t){NO_ID}, 1);
    g_array_index(maps->maps[type], uint32_t, local) = global;
}

static uint32_t mapped(const struct id_maps *maps, OTF2_MappingType type, uint32_t local)
{
    const GArray *ids = maps->maps[type];
    return ids && local < ids->len ? g_array_index(ids, uint32_t, local) : NO_ID;
}

/* Of what follows the rank's own id in a record. */
static uint64_t key_of(const struct record *record, size_t offset)
{
    return shared_key((const char *)record + offset, record->size - offset);
}

static uint32_t recall(GHashTable *known, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(known, GSIZE_TO_POINTER(key))) - 1;
}

static uint32_t remember(GHashTable *known, uint64_t key, uint32_t id)
{
    g_hash_table_insert(known, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(id + 1));
    return id;
}

/* `description` may be empty. */
static uint32_t define_region(struct definitions *definitions, const struct region_record *region,
                              const struct name_record *name, const char *description)
{
    uint64_t key = mix_key(key_of(&name->header, offsetof(struct name_record, line)) + region->kind,
                           shared_key(description, strlen(description)));
    uint32_t id = recall(definitions->known_regions, key);
    if (id != NO_ID)
        return id;
    const char *linkage = next_string(name->text);
    const char *file = next_string(linkage);
    OTF2_StringRef name_id = definitions_string(definitions, name->text);
    OTF2_StringRef linkage_id = definitions_string(definitions, linkage);
    OTF2_StringRef file_id = *file ? definitions_string(definitions, file) : OTF2_UNDEFINED_STRING;
    OTF2_StringRef description_id = definitions_string(definitions, description);
    OTF2_RegionRole role = region_classes[region->kind].role;
    OTF2_RegionFlag flags = (region->flags & REGION_PHASE ? OTF2_REGION_FLAG_PHASE : 0) |
                            (region->flags & REGION_DYNAMIC ? OTF2_REGION_FLAG_DYNAMIC : 0);
    if (intern(definitions, REGIONS,
               g_strdup_printf("%u %u %u %u %u %u", region->kind, name_id, linkage_id, file_id,
                               name->line, description_id),
               &id))
        OTF2_GlobalDefWriter_WriteRegion(
            definitions->writer, id, name_id, linkage_id, description_id,
            role == OTF2_REGION_ROLE_UNKNOWN ? region->role : role,
            region_classes[region->kind].paradigm, flags, file_id, name->line, name->line);
    return remember(definitions->known_regions, key, id);
}

static uint32_t define_inlined(struct definitions *definitions, const struct place_record *place)
{
    const char *linkage = next_string(place->text);
    const char *strings[] = {place->text, linkage, next_string(linkage)};
    g_autofree struct record *name =
        record_create(RECORD_NAME, &(struct name_record){.line = place->function_line},
                      offsetof(struct name_record, text), strings, G_N_ELEMENTS(strings));
    return define_region(definitions, &(struct region_record){.kind = REGION_CALLER},
                         (const struct name_record *)name, "");
}

/* Empty for a region that has no site. */
static char *describe_site(struct definitions *definitions, const struct summary *summary,
                           uint32_t id)
{
    const struct place_record *site = summary_get(summary, RECORD_SITE, id);
    if (!site)
        return g_strdup("");
    GString *text = g_string_new("");
    g_autoptr(GPtrArray) inlined = summary_inlined(summary, id);
    FOR_EACH (const struct place_record, place, inlined)
        g_string_append_printf(text, SITE_THROUGH "%u ", define_inlined(definitions, place));
    g_string_append_printf(text, SITE_AT "%s:%u" SITE_BY "%s", place_file(site), site->line,
                           site->text);
    return g_string_free(text, false);
}

/* NO_ID if a member is outside the world. */
static uint32_t define_ranks(struct definitions *definitions, const struct summary *summary,
                             uint32_t local_id)
{
    const struct group_record *group = summary_get(summary, RECORD_GROUP, local_id);
    if (!group || group->size > definitions->rank_count)
        return NO_ID;
    uint64_t key = key_of(&group->header, offsetof(struct group_record, size));
    uint32_t id = recall(definitions->known_groups, key);
    if (id != NO_ID)
        return id;
    g_autofree uint64_t *members = g_new(uint64_t, group->size + 1);
    for (uint32_t index = 0; index < group->size; index++) {
        members[index] = summary_member(summary, group, index);
        if (members[index] >= definitions->rank_count)
            return NO_ID;
    }
    return remember(definitions->known_groups, key,
                    define_group(definitions, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                 members, group->size));
}

static uint32_t define_comm(struct definitions *definitions, const struct summary *summary,
                            const struct comm_record *comm, uint32_t parent)
{
    char *key = g_strdup_printf("%" PRIx64, comm->identity);
    uint32_t group = 0;
    uint32_t remote = 0;
    if (g_hash_table_contains(definitions->ids[COMMS], key))
        ;
    else if (comm->identity == IDENTITY_SELF)
        group = define_group(definitions, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI,
                             &(uint64_t){0}, 0);
    else if ((group = define_ranks(definitions, summary, comm->group)) != NO_ID &&
             comm->remote_group != NO_ID)
        remote = define_ranks(definitions, summary, comm->remote_group);
    uint32_t id = NO_ID;
    if (group == NO_ID || remote == NO_ID)
        g_free(key);
    else if (!intern(definitions, COMMS, key, &id))
        return id;
    else if (comm->remote_group != NO_ID)
        OTF2_GlobalDefWriter_WriteInterComm(definitions->writer, id, 0, group, remote,
                                            OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(
            definitions->writer, id,
            definitions_string(definitions, comm->identity == IDENTITY_WORLD  ? "MPI_COMM_WORLD"
                                            : comm->identity == IDENTITY_SELF ? "MPI_COMM_SELF"
                                                                              : ""),
            group, parent, OTF2_COMM_FLAG_NONE);
    return id;
}

static uint32_t define_team(struct definitions *definitions, uint32_t rank,
                            const struct team_record *team)
{
    g_autofree uint64_t *members = g_new(uint64_t, team->size + 1);
    for (uint32_t index = 0; index < team->size; index++)
        members[index] = definitions->first_threads[rank] + team->threads[index];
    uint32_t group = define_group(definitions, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP,
                                  members, team->size);
    uint32_t id;
    if (intern(definitions, COMMS, g_strdup_printf("team %u", group), &id))
        OTF2_GlobalDefWriter_WriteComm(definitions->writer, id, 0, group, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
    return id;
}

static uint32_t define_window(struct definitions *definitions, const struct window_record *window,
                              uint32_t comm)
{
    uint32_t id = NO_ID;
    if (comm != NO_ID &&
        intern(definitions, WINDOWS, g_strdup_printf("%" PRIx64, window->identity), &id))
        OTF2_GlobalDefWriter_WriteRmaWin(definitions->writer, id, 0, comm,
                                         OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    return id;
}

/* A rank has one handle for each file, however often it opens it. */
static uint32_t define_handle(struct definitions *definitions, const struct file_record *file)
{
    OTF2_StringRef path = definitions_string(definitions, file->path);
    uint32_t id;
    if (intern(definitions, FILES, g_strdup(file->path), &id))
        OTF2_GlobalDefWriter_WriteIoRegularFile(definitions->writer, id, path, 0);
    uint32_t handle = definitions->handle_count++;
    OTF2_GlobalDefWriter_WriteIoHandle(definitions->writer, handle, path, id, 0,
                                       OTF2_IO_HANDLE_FLAG_PRE_CREATED, OTF2_UNDEFINED_COMM,
                                       OTF2_UNDEFINED_IO_HANDLE);
    OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
        definitions->writer, handle, OTF2_IO_ACCESS_MODE_READ_WRITE, OTF2_IO_STATUS_FLAG_NONE);
    return handle;
}

struct id_maps definitions_add_rank(struct definitions *definitions, const struct summary *summary)
{
    struct id_maps maps = {0};
    map(&maps, OTF2_MAPPING_STRING, PROGRAM_STRING,
        define_program(definitions, summary_text(summary, TEXT_PROGRAM)));
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION]) {
        const struct name_record *name = summary_get(summary, RECORD_NAME, region->id);
        g_autofree char *description = describe_site(definitions, summary, region->id);
        if (name)
            map(&maps, OTF2_MAPPING_REGION, region->id,
                define_region(definitions, region, name, description));
    }
    FOR_EACH (const struct comm_record, comm, summary->records[RECORD_COMM])
        map(&maps, OTF2_MAPPING_COMM, comm->id,
            define_comm(definitions, summary, comm,
                        mapped(&maps, OTF2_MAPPING_COMM, comm->parent)));
    FOR_EACH (const struct team_record, team, summary->records[RECORD_TEAM])
        map(&maps, OTF2_MAPPING_COMM, team->id,
            define_team(definitions, summary->process->rank, team));
    FOR_EACH (const struct window_record, window, summary->records[RECORD_WINDOW])
        map(&maps, OTF2_MAPPING_RMA_WIN, window->id,
            define_window(definitions, window, mapped(&maps, OTF2_MAPPING_COMM, window->comm)));
    if (summary->records[RECORD_GPU_LOCATION]->len) {
        g_autofree char *key = gpu_key(summary->process->rank);
        map(&maps, OTF2_MAPPING_RMA_WIN, gpu_window_id(summary),
            GPOINTER_TO_UINT(g_hash_table_lookup(definitions->ids[WINDOWS], key)));
    }
    /* Only a window's epochs name groups. */
    if (summary->records[RECORD_WINDOW]->len)
        FOR_EACH (const struct group_record, group, summary->records[RECORD_GROUP])
            map(&maps, OTF2_MAPPING_GROUP, group->id,
                define_ranks(definitions, summary, group->id));
    FOR_EACH (const struct file_record, file, summary->records[RECORD_FILE])
        map(&maps, OTF2_MAPPING_IO_HANDLE, file->id, define_handle(definitions, file));
    return maps;
}

void id_maps_clear(struct id_maps *maps)
{
    for (int type = 0; type < OTF2_MAPPING_MAX; type++)
        g_clear_pointer(&maps->maps[type], g_array_unref);
}
