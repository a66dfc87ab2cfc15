#include "analyzer/cube/anchor.h"

enum element {
    ELEMENT_OTHER,
    ELEMENT_METRIC,
    ELEMENT_REGION,
    ELEMENT_PATH,
    ELEMENT_HOST,
    ELEMENT_PROCESS,
    ELEMENT_LOCATION,
};

struct open_element {
    enum element kind;
    uint32_t index;   /* in its list */
    const char *name; /* of a host */
};

struct parser {
    struct cube *cube;
    GHashTable *regions; /* by id: the index, plus one */
    GString *text;       /* since the last tag */
    unsigned depth;
    struct open_element open[MOST_CUBE_NESTING + 1];
};

struct tag {
    const char **names;
    const char **values;
};

/* With the names that Cube 4.0 to 4.2 have for the system's parts. */
static enum element element_named(const char *name)
{
    static const struct {
        const char *name;
        enum element kind;
    } elements[] = {
        {"metric", ELEMENT_METRIC},   {"region", ELEMENT_REGION},
        {"cnode", ELEMENT_PATH},      {"systemtreenode", ELEMENT_HOST},
        {"node", ELEMENT_HOST},       {"locationgroup", ELEMENT_PROCESS},
        {"process", ELEMENT_PROCESS}, {"location", ELEMENT_LOCATION},
        {"thread", ELEMENT_LOCATION},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(elements); index++)
        if (g_str_equal(name, elements[index].name))
            return elements[index].kind;
    return ELEMENT_OTHER;
}

static const char *attribute(struct tag tag, const char *name)
{
    for (size_t index = 0; tag.names[index]; index++)
        if (g_ascii_strcasecmp(tag.names[index], name) == 0)
            return tag.values[index];
    return "";
}

/* NO_ID if it is none. */
static uint32_t number_of(const char *text)
{
    guint64 number;
    return g_ascii_string_to_unsigned(text, 10, 0, NO_ID, &number, NULL) ? number : NO_ID;
}

static const char *keep(const struct parser *parser, const char *text)
{
    return g_string_chunk_insert_const(parser->cube->strings, text);
}

static uint32_t append(GArray *list, const void *element)
{
    return g_array_append_vals(list, element, 1)->len - 1;
}

static uint32_t index_if(const struct open_element *element, enum element kind)
{
    return element->kind == kind ? element->index : NO_ID;
}

static uint32_t add_region(struct parser *parser, struct tag tag)
{
    uint32_t line = number_of(attribute(tag, "begin"));
    uint32_t index = append(parser->cube->regions,
                            &(struct cube_region){line == NO_ID ? 0 : line, "", "",
                                                  keep(parser, attribute(tag, "mod")), "", "", ""});
    g_hash_table_insert(parser->regions, GUINT_TO_POINTER(number_of(attribute(tag, "id"))),
                        GUINT_TO_POINTER(index + 1));
    return index;
}

static uint32_t add_path(struct parser *parser, struct tag tag, uint32_t parent, GError **error)
{
    void *region = g_hash_table_lookup(parser->regions,
                                       GUINT_TO_POINTER(number_of(attribute(tag, "calleeId"))));
    if (!region)
        fail(error, "a call path names a region that is not defined");
    return append(parser->cube->paths, &(struct cube_path){parent, GPOINTER_TO_UINT(region) - 1});
}

static uint32_t add_element(struct parser *parser, enum element kind, struct tag tag,
                            const struct open_element *parent, GError **error)
{
    struct cube *cube = parser->cube;
    switch (kind) {
    case ELEMENT_METRIC:
        if (cube->metrics->len == MOST_CUBE_METRICS)
            fail(error, "it has more than %d metrics", MOST_CUBE_METRICS);
        return append(
            cube->metrics,
            &(struct cube_metric){number_of(attribute(tag, "id")), index_if(parent, kind),
                                  g_ascii_strcasecmp(attribute(tag, "type"), "INCLUSIVE") == 0, "",
                                  "", ""});
    case ELEMENT_REGION:
        return add_region(parser, tag);
    case ELEMENT_PATH:
        return add_path(parser, tag, index_if(parent, kind), error);
    case ELEMENT_PROCESS:
        return append(cube->processes, &(struct cube_process){NO_ID, parent->name});
    case ELEMENT_LOCATION:
        if (parent->kind != ELEMENT_PROCESS)
            fail(error, "a location is in no process");
        return append(cube->locations, &(struct cube_location){number_of(attribute(tag, "id")),
                                                               parent->index, NO_ID, "thread"});
    default:
        return NO_ID;
    }
}

static void on_start(GMarkupParseContext *context, const char *name, const char **names,
                     const char **values, void *data, GError **error)
{
    struct parser *parser = data;
    struct tag tag = {names, values};
    if (parser->depth == MOST_CUBE_NESTING) {
        fail(error, "it is nested more than %d deep", MOST_CUBE_NESTING);
        return;
    }
    if (parser->depth == 1 && g_str_equal(name, "attr"))
        g_hash_table_insert(parser->cube->attributes, (char *)keep(parser, attribute(tag, "key")),
                            (char *)keep(parser, attribute(tag, "value")));
    struct open_element *parent = &parser->open[parser->depth++];
    enum element kind = element_named(name);
    parent[1] = (struct open_element){kind, add_element(parser, kind, tag, parent, error), ""};
    g_string_truncate(parser->text, 0);
}

/* Where an element's text belongs: to a string of its parent, to a number, or nowhere. */
struct field {
    const char *name;
    const char **string;
    uint32_t *number;
};

static struct field find_field(const char *name, const struct field *fields)
{
    while (fields->name && !g_str_equal(fields->name, name))
        fields++;
    return *fields;
}

static struct field field_of(const struct cube *cube, struct open_element *parent, const char *name)
{
    if (parent->kind == ELEMENT_METRIC) {
        struct cube_metric *metric = cube_metric_at(cube, parent->index);
        return find_field(name, (struct field[]){{"uniq_name", &metric->name},
                                                 {"dtype", &metric->type},
                                                 {"uom", &metric->unit},
                                                 {0}});
    }
    if (parent->kind == ELEMENT_REGION) {
        struct cube_region *region =
            &g_array_index(cube->regions, struct cube_region, parent->index);
        return find_field(name, (struct field[]){{"name", &region->name},
                                                 {"mangled_name", &region->linkage},
                                                 {"paradigm", &region->paradigm},
                                                 {"role", &region->role},
                                                 {"descr", &region->description},
                                                 {0}});
    }
    if (parent->kind == ELEMENT_PROCESS) {
        struct cube_process *process =
            &g_array_index(cube->processes, struct cube_process, parent->index);
        return find_field(name, (struct field[]){{"rank", NULL, &process->rank}, {0}});
    }
    if (parent->kind == ELEMENT_LOCATION) {
        struct cube_location *location =
            &g_array_index(cube->locations, struct cube_location, parent->index);
        return find_field(
            name,
            (struct field[]){{"rank", NULL, &location->thread}, {"type", &location->type}, {0}});
    }
    return find_field(name, (struct field[]){{parent->kind ? "name" : NULL, &parent->name}, {0}});
}

static void on_end(GMarkupParseContext *context, const char *name, void *data, GError **error)
{
    struct parser *parser = data;
    struct field field = field_of(parser->cube, &parser->open[--parser->depth], name);
    if (field.name && field.string)
        *field.string = keep(parser, g_strstrip(parser->text->str));
    else if (field.name && field.number)
        *field.number = number_of(g_strstrip(parser->text->str));
    g_string_truncate(parser->text, 0);
}

static void on_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                    GError **error)
{
    g_string_append_len(((struct parser *)data)->text, text, (gssize)length);
}

static bool check_columns(const struct cube *cube, GError **error)
{
    unsigned count = cube->locations->len;
    if (!count || !cube->paths->len)
        return fail(error, "it has no call paths, or no locations");
    g_autofree bool *is_taken = g_new0(bool, count);
    FOR_EACH_IN (const struct cube_location, location, cube->locations) {
        if (location->column >= count || is_taken[location->column])
            return fail(error, "its locations are not numbered from 0 to %u", count - 1);
        is_taken[location->column] = true;
    }
    return true;
}

struct cube *cube_parse(GBytes *anchor, GError **error)
{
    static const GMarkupParser callbacks = {on_start, on_end, on_text};
    g_autoptr(Cube) cube = g_new(struct cube, 1);
    *cube = (struct cube){g_string_chunk_new(1 << 16), g_hash_table_new(g_str_hash, g_str_equal),
                          LIST_OF(cube_metric),        LIST_OF(cube_region),
                          LIST_OF(cube_path),          LIST_OF(cube_process),
                          LIST_OF(cube_location)};
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) pending = g_string_new("");
    g_autofree struct parser *parser = g_new(struct parser, 1);
    *parser = (struct parser){cube, regions, pending, .open[0].name = ""};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, parser, NULL);
    size_t size;
    const char *bytes = g_bytes_get_data(anchor, &size);
    g_autofree char *text = g_utf8_make_valid(size ? bytes : "", (gssize)size);
    const char *start = strchrnul(text, '<'); /* after any byte-order mark */
    return g_markup_parse_context_parse(context, start, -1, error) &&
                   g_markup_parse_context_end_parse(context, error) && check_columns(cube, error)
               ? g_steal_pointer(&cube)
               : NULL;
}

void cube_destroy(struct cube *cube)
{
    g_string_chunk_free(cube->strings);
    g_hash_table_unref(cube->attributes);
    GArray *lists[] = {cube->metrics, cube->regions, cube->paths, cube->processes, cube->locations};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_array_unref(lists[index]);
    g_free(cube);
}

const char *cube_attribute(const struct cube *cube, const char *key)
{
    const char *value = g_hash_table_lookup(cube->attributes, key);
    return value ? value : "";
}
