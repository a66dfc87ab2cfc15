#include "analyzer/cube/rows.h"

#include <zlib.h>

#define INDEX_MARK "CUBEX.INDEX"
#define DATA_MARK "CUBEX.DATA"
#define PACKED_MARK "ZCUBEX.DATA"

enum { INDEX_DENSE, INDEX_SPARSE };

/* A sparse one goes on with the number of rows, and each row's path. */
struct __attribute__((packed)) index_head {
    char mark[sizeof INDEX_MARK - 1];
    uint32_t one;
    uint16_t version;
    uint8_t format;
};

/* Compressed data has the number of rows, one of these for each, and then the rows. */
struct packed_row {
    uint64_t plain_offset;
    uint64_t offset;
    uint64_t size;
};

const struct value_type *value_type_named(const char *name)
{
    static const struct value_type types[] = {
        {"DOUBLE", 8, NUMBER_REAL},
        {"FLOAT", 8, NUMBER_REAL},
        {"MINDOUBLE", 8, NUMBER_REAL, JOIN_LEAST},
        {"MAXDOUBLE", 8, NUMBER_REAL, JOIN_MOST},
        {"INT8", 1, NUMBER_SIGNED},
        {"UINT8", 1, NUMBER_UNSIGNED},
        {"CHAR", 1, NUMBER_UNSIGNED},
        {"INT16", 2, NUMBER_SIGNED},
        {"SHORT INT", 2, NUMBER_SIGNED},
        {"SIGNED SHORT INT", 2, NUMBER_SIGNED},
        {"UINT16", 2, NUMBER_UNSIGNED},
        {"UNSIGNED SHORT INT", 2, NUMBER_UNSIGNED},
        {"INT32", 4, NUMBER_SIGNED},
        {"INT", 4, NUMBER_SIGNED},
        {"SIGNED INT", 4, NUMBER_SIGNED},
        {"UINT32", 4, NUMBER_UNSIGNED},
        {"UNSIGNED INT", 4, NUMBER_UNSIGNED},
        {"INT64", 8, NUMBER_SIGNED},
        {"INTEGER", 8, NUMBER_SIGNED},
        {"SIGNED INTEGER", 8, NUMBER_SIGNED},
        {"UINT64", 8, NUMBER_UNSIGNED},
        {"UNSIGNED INTEGER", 8, NUMBER_UNSIGNED},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++)
        if (g_ascii_strcasecmp(name, types[index].name) == 0)
            return &types[index];
    return NULL;
}

static int compare_families(const void *left, const void *right, void *families)
{
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    const uint64_t *keys = families;
    return keys[first] != keys[second] ? COMPARE(keys[first], keys[second])
                                       : COMPARE(first, second);
}

/* For an inclusive metric, a path's children stand together, in the order of their parents. */
GArray *rows_order(const struct cube *cube, bool is_inclusive)
{
    GArray *order = g_array_sized_new(false, false, sizeof(uint32_t), cube->paths->len);
    g_autofree uint64_t *families = g_new(uint64_t, cube->paths->len);
    for (uint32_t path = 0; path < cube->paths->len; path++) {
        uint32_t parent = g_array_index(cube->paths, struct cube_path, path).parent;
        families[path] = parent == NO_ID ? 2 * (uint64_t)path : 2 * (uint64_t)parent + 1;
        g_array_append_val(order, path);
    }
    if (is_inclusive)
        g_array_sort_with_data(order, compare_families, families);
    return order;
}

static uint64_t unsigned_at(const uint8_t *bytes, unsigned size, bool is_swapped)
{
    bool is_big = is_swapped != (G_BYTE_ORDER == G_BIG_ENDIAN);
    uint64_t number = 0;
    for (unsigned index = 0; index < size; index++)
        number = number << 8 | bytes[is_big ? index : size - 1 - index];
    return number;
}

static bool list_rows(struct row_index *index, const uint8_t *bytes, size_t size,
                      const GArray *order)
{
    uint64_t count = size >= 4 ? unsigned_at(bytes, 4, index->is_swapped) : 0;
    if (size < 4 * (count + 1) || count > order->len)
        return false;
    for (uint64_t row = 1; row <= count; row++) {
        uint64_t place = unsigned_at(bytes + 4 * row, 4, index->is_swapped);
        if (place >= order->len)
            return false;
        g_array_append_val(index->paths, g_array_index(order, uint32_t, place));
    }
    return true;
}

struct row_index *row_index_parse(GBytes *member, const GArray *order, GError **error)
{
    size_t size;
    const struct index_head *head = g_bytes_get_data(member, &size);
    struct row_index *index = g_new(struct row_index, 1);
    *index = (struct row_index){.paths = g_array_new(false, false, sizeof(uint32_t))};
    if (size >= sizeof *head && memcmp(head->mark, INDEX_MARK, sizeof head->mark) == 0 &&
        (head->one == 1 || head->one == GUINT32_SWAP_LE_BE(1))) {
        index->is_swapped = head->one != 1;
        if (head->format == INDEX_DENSE) {
            g_array_append_vals(index->paths, order->data, order->len);
            return index;
        }
        if (head->format == INDEX_SPARSE &&
            list_rows(index, (const uint8_t *)(head + 1), size - sizeof *head, order))
            return index;
    }
    row_index_destroy(index);
    fail(error, "its index is damaged");
    return NULL;
}

void row_index_destroy(struct row_index *index)
{
    g_array_unref(index->paths);
    g_free(index);
}

/* A count of 2^63 or more is one that went below zero. */
static double number_at(const struct row_source *source, const uint8_t *bytes)
{
    unsigned size = source->type->bytes;
    uint64_t bits = unsigned_at(bytes, size, source->index->is_swapped);
    double real;
    memcpy(&real, &bits, sizeof real);
    unsigned unused = source->type->form == NUMBER_SIGNED ? 64 - 8 * size : 0;
    return source->type->form == NUMBER_REAL ? real : (double)((int64_t)(bits << unused) >> unused);
}

/* Of uint64_t: the size of each compressed row. */
static GArray *read_packed_sizes(const struct row_source *source, GError **error)
{
    bool is_swapped = source->index->is_swapped;
    uint8_t bytes[sizeof(struct packed_row)];
    if (!container_read(source->container, bytes, sizeof(uint64_t), error))
        return NULL;
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(uint64_t));
    if (unsigned_at(bytes, sizeof(uint64_t), is_swapped) != source->index->paths->len) {
        fail(error, "its data and its index differ in their numbers of rows");
        return NULL;
    }
    while (sizes->len < source->index->paths->len) {
        if (!container_read(source->container, bytes, sizeof bytes, error))
            return NULL;
        uint64_t size =
            unsigned_at(bytes + offsetof(struct packed_row, size), sizeof size, is_swapped);
        g_array_append_val(sizes, size);
    }
    return g_steal_pointer(&sizes);
}

/* A row that was never written has no bytes. */
static bool unpack(const struct row_source *source, uint64_t packed_size, uint8_t *row, size_t size,
                   GError **error)
{
    memset(row, 0, size);
    if (packed_size > 2 * compressBound(size))
        return fail(error, "a compressed row is damaged");
    g_autofree uint8_t *packed = g_malloc(packed_size + 1);
    uLongf length = size;
    return container_read(source->container, packed, packed_size, error) &&
           (!packed_size ||
            (uncompress(row, &length, packed, packed_size) == Z_OK && length == size) ||
            fail(error, "a compressed row is damaged"));
}

static bool read_mark(struct container *container, bool *is_packed, GError **error)
{
    char mark[sizeof PACKED_MARK] = "";
    if (!container_read(container, mark, strlen(DATA_MARK), error))
        return false;
    *is_packed = !g_str_equal(mark, DATA_MARK);
    return !*is_packed || (container_read(container, mark + strlen(DATA_MARK), 1, error) &&
                           (g_str_equal(mark, PACKED_MARK) || fail(error, "its data is damaged")));
}

bool rows_read(const struct row_source *source, row_function *take, void *data, GError **error)
{
    const GArray *paths = source->index->paths;
    size_t size = (size_t)source->columns * source->type->bytes;
    bool is_packed;
    if (!read_mark(source->container, &is_packed, error))
        return false;
    if (!is_packed && source->container->size != strlen(DATA_MARK) + paths->len * size)
        return fail(error, "its data has another size than its index and the locations give");
    g_autoptr(GArray) sizes = is_packed ? read_packed_sizes(source, error) : NULL;
    if (is_packed && !sizes)
        return false;
    g_autofree uint8_t *row = g_malloc(size);
    g_autofree double *values = g_new(double, source->columns);
    for (unsigned index = 0; index < paths->len; index++) {
        if (!(sizes ? unpack(source, g_array_index(sizes, uint64_t, index), row, size, error)
                    : container_read(source->container, row, size, error)))
            return false;
        for (size_t column = 0; column < source->columns; column++)
            values[column] = number_at(source, row + column * source->type->bytes);
        take(data, g_array_index(paths, uint32_t, index), values);
    }
    return true;
}

void rows_begin(struct archive *writer, uint32_t metric, const GArray *paths, uint32_t columns)
{
    g_autofree char *index = g_strdup_printf("%u" INDEX_SUFFIX, metric);
    g_autofree char *data = g_strdup_printf("%u" DATA_SUFFIX, metric);
    struct index_head head = {INDEX_MARK, 1, 0, INDEX_SPARSE};
    container_add(writer, index, sizeof head + (paths->len + 1) * sizeof(uint32_t));
    container_write(writer, &head, sizeof head);
    container_write(writer, &(uint32_t){paths->len}, sizeof(uint32_t));
    container_write(writer, paths->data, paths->len * sizeof(uint32_t));
    container_add(writer, data,
                  strlen(DATA_MARK) + (uint64_t)paths->len * columns * sizeof(double));
    container_write(writer, DATA_MARK, strlen(DATA_MARK));
}
