#include "analyzer/cube/cubex.h"

enum { MOST_DEFINITION_MB = 256, MOST_GB = 32, MOST_MEMBERS = 4 * MOST_CUBE_METRICS };

static const uint64_t MOST_BYTES = (uint64_t)MOST_GB << 30;

static bool fail_for_size(GError **error)
{
    return fail(error, "it holds more than %d GB", MOST_GB);
}

/* Takes its size from `room`. */
static GBytes *load(struct container *container, size_t *room, GError **error)
{
    g_autoptr(GBytes) bytes =
        container->size <= *room ? container_load(container, *room + 1, error) : NULL;
    if (container->size > *room || (bytes && g_bytes_get_size(bytes) > *room)) {
        fail(error, "its definitions and indexes take more than %d MB", MOST_DEFINITION_MB);
        return NULL;
    }
    *room -= bytes ? g_bytes_get_size(bytes) : 0;
    return g_steal_pointer(&bytes);
}

static bool list_members(struct cubex *cubex, size_t *room, GError **error)
{
    g_autoptr(Container) container = container_open(cubex->file, true);
    g_autoptr(GError) cause = NULL;
    uint64_t size = 0;
    for (unsigned count = 0; container_next(container, &cause); count++) {
        if (count == MOST_MEMBERS)
            return fail(error, "it has more than %d members", MOST_MEMBERS);
        if (container->size > MOST_BYTES - size)
            return fail_for_size(error);
        size += container->size;
        GBytes *bytes = NULL;
        if ((g_str_equal(container->name, CUBE_ANCHOR) ||
             g_str_has_suffix(container->name, INDEX_SUFFIX)) &&
            !(bytes = load(container, room, error)))
            return false;
        g_hash_table_insert(cubex->members, g_strdup(container->name), bytes);
    }
    return !cause || fail(error, "%s", cause->message);
}

static bool parse_anchor(struct cubex *cubex, size_t room, GError **error)
{
    GBytes *member = g_hash_table_lookup(cubex->members, CUBE_ANCHOR);
    if (!member || !g_bytes_get_size(member))
        return fail(error, "it has no " CUBE_ANCHOR ", so it is no Cube file, or it is cut short");
    g_autoptr(Container) container = container_open(member, false);
    room += g_bytes_get_size(member);
    g_autoptr(GBytes) text =
        container_next(container, error) ? load(container, &room, error) : NULL;
    if (!text || !(cubex->cube = cube_parse(text, error))) {
        g_prefix_error(error, CUBE_ANCHOR ": ");
        return false;
    }
    return true;
}

struct cubex *cubex_open(GBytes *file, GError **error)
{
    g_autoptr(Cubex) cubex = g_new(struct cubex, 1);
    *cubex = (struct cubex){
        g_bytes_ref(file), NULL,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
    size_t room = MOST_DEFINITION_MB << 20;
    return libarchive_load(error) && list_members(cubex, &room, error) &&
                   parse_anchor(cubex, room, error)
               ? g_steal_pointer(&cubex)
               : NULL;
}

void cubex_close(struct cubex *cubex)
{
    g_bytes_unref(cubex->file);
    g_clear_pointer(&cubex->cube, cube_destroy);
    g_hash_table_unref(cubex->members);
    g_free(cubex);
}

static char *member_name(const struct cube_metric *metric, const char *suffix)
{
    return g_strdup_printf("%u%s", metric->id, suffix);
}

static bool has_member(const struct cubex *cubex, const struct cube_metric *metric,
                       const char *suffix)
{
    g_autofree char *name = member_name(metric, suffix);
    return g_hash_table_contains(cubex->members, name);
}

bool cubex_has_values(const struct cubex *cubex, const struct cube_metric *metric)
{
    return has_member(cubex, metric, DATA_SUFFIX) || has_member(cubex, metric, INDEX_SUFFIX);
}

struct reading_state {
    const struct cubex *cubex;
    GArray *orders[2]; /* by whether the metric is inclusive */
};

static struct row_index *index_of(const struct reading_state *state,
                                  const struct cube_metric *metric, GError **error)
{
    g_autofree char *name = member_name(metric, INDEX_SUFFIX);
    GBytes *member = g_hash_table_lookup(state->cubex->members, name);
    if (!member)
        fail(error, "it has no index");
    return member ? row_index_parse(member, state->orders[metric->is_inclusive], error) : NULL;
}

/* Before any is read, since compressed rows may be far larger than the file. */
static bool check_size(const struct reading_state *state, void *const *wanted, GError **error)
{
    const struct cube *cube = state->cubex->cube;
    double bytes = 0;
    for (unsigned index = 0; index < cube->metrics->len; index++) {
        g_autoptr(RowIndex) rows =
            wanted[index] ? index_of(state, cube_metric_at(cube, index), NULL) : NULL;
        bytes += rows ? (double)rows->paths->len * cube->locations->len * sizeof(double) : 0;
        if (bytes > (double)MOST_BYTES)
            return fail_for_size(error);
    }
    return true;
}

bool cubex_read(const struct cubex *cubex, void *const *wanted, row_function *take, GError **error)
{
    const struct cube *cube = cubex->cube;
    g_autoptr(GArray) exclusive = rows_order(cube, false);
    g_autoptr(GArray) inclusive = rows_order(cube, true);
    struct reading_state state = {cubex, {exclusive, inclusive}};
    if (!check_size(&state, wanted, error))
        return false;
    g_autoptr(GHashTable) due = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned index = 0; index < cube->metrics->len; index++) {
        const struct cube_metric *metric = cube_metric_at(cube, index);
        if (!wanted[index])
            continue;
        if (!has_member(cubex, metric, DATA_SUFFIX))
            return fail(error, "the metric %s: it has an index and no values", metric->name);
        g_hash_table_insert(due, member_name(metric, DATA_SUFFIX), GUINT_TO_POINTER(index + 1));
    }
    g_autoptr(Container) container = container_open(cubex->file, true);
    while (g_hash_table_size(due) && container_next(container, NULL)) {
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(due, container->name));
        if (!g_hash_table_remove(due, container->name))
            continue;
        const struct cube_metric *metric = cube_metric_at(cube, number - 1);
        g_autoptr(RowIndex) index = index_of(&state, metric, error);
        struct row_source source = {container, index, value_type_named(metric->type),
                                    cube->locations->len};
        if (!index || !rows_read(&source, take, wanted[number - 1], error)) {
            g_prefix_error(error, "the metric %s: ", metric->name);
            return false;
        }
    }
    return !g_hash_table_size(due) || fail(error, "it changed while it was read");
}
