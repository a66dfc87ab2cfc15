#include "analyzer/names/wording.h"

enum { SHOWN_WHOLE = 1 << (GAP_QUALIFIERS + 1) };

/* A brief list may be written far longer, with its namespaces and allocators. */
enum { BRIEF_LIST_BYTES = 40, MOST_BRIEF_SOURCE_BYTES = 600, LONG_LIST_BYTES = 60 };

struct writer {
    const struct wording *wording;
    GString *text;
    GArray *gaps;
    GString *innermost; /* of the list under way, if the text is to be terse */
    enum section section;
    unsigned depth; /* in lists */
    bool is_whole;  /* within a list that is shown whole */
};

void wording_init(struct wording *wording, char *signature)
{
    *wording = (struct wording){signature, g_malloc0(strlen(signature) + 1)};
}

void wording_deinit(struct wording *wording)
{
    g_free(wording->signature);
    g_free(wording->shown);
}

static GArray *components_of(const struct wording *wording)
{
    return syntax_read_name(
        (struct span){wording->signature, wording->signature + strlen(wording->signature)});
}

static uint8_t *marks_at(const struct wording *wording, const char *at)
{
    return &wording->shown[at - wording->signature];
}

/* Lists the part as a gap if it is not. */
static bool is_shown(struct writer *writer, struct gap gap)
{
    if (*marks_at(writer->wording, gap.next) & 1 << gap.kind)
        return true;
    gap.section = writer->section;
    gap.column = writer->text->len;
    if (writer->gaps)
        g_array_append_val(writer->gaps, gap);
    return false;
}

static void write_span(struct writer *writer, struct span span)
{
    g_string_append_len(writer->text, span.start, (gssize)span_length(span));
}

static void write_type(struct writer *writer, struct span type);

static void write_item(struct writer *writer, struct span item)
{
    size_t start = writer->text->len;
    size_t known = writer->innermost ? writer->innermost->len : 0;
    write_type(writer, item);
    if (writer->innermost && !writer->is_whole && writer->innermost->len == known)
        g_string_append_printf(writer->innermost, "%s...", writer->text->str + start);
}

static void write_items(struct writer *writer, struct span list)
{
    g_string_append_c(writer->text, *list.start);
    bool is_eliding = false;
    unsigned number = 0;
    for (const char *at = list.start + 1, *stop; at < list.end; at = stop + 1, number++) {
        stop = syntax_skip_item((struct span){at, list.end});
        struct span item = {at + strspn(at, " "), stop};
        while (item.end > item.start && item.end[-1] == ' ')
            item.end--;
        if (number && span_starts_with(item, "std::allocator<"))
            continue;
        /* With what follows it, so that the last item differs from one that has more after it. */
        struct gap gap = {.kind = GAP_ITEM, .item = number, .hidden = {at, stop + 1}, .next = at};
        bool shows = writer->is_whole || is_shown(writer, gap);
        if (number && (shows || !is_eliding))
            g_string_append(writer->text, ", ");
        if (shows)
            write_item(writer, item);
        else if (!is_eliding)
            g_string_append(writer->text, "...");
        is_eliding = !shows;
    }
    g_string_append_c(writer->text, list.end[-1]);
}

static void write_shown_list(struct writer writer, struct span list)
{
    size_t start = writer.text->len;
    bool may_shorten = writer.innermost && writer.depth++ == 0;
    if (may_shorten)
        g_string_truncate(writer.innermost, 0);
    writer.is_whole |= (*marks_at(writer.wording, list.start) & SHOWN_WHOLE) != 0;
    write_items(&writer, list);
    if (may_shorten && writer.innermost->len && writer.text->len - start > LONG_LIST_BYTES)
        g_string_append_printf(g_string_truncate(writer.text, start + 1), "...%s%c",
                               writer.innermost->str, list.end[-1]);
}

/* A type that has lost its list would read as another type, so there it leaves dots. */
static bool write_list(struct writer *writer, struct span list, bool leaves_dots)
{
    if (!span_length(list))
        return false;
    bool shows =
        writer->is_whole ||
        is_shown(writer, (struct gap){.kind = GAP_LIST, .hidden = list, .next = list.start});
    if (shows)
        write_shown_list(*writer, list);
    else if (leaves_dots)
        g_string_append_printf(writer->text, "%c...%c", *list.start, list.end[-1]);
    return shows;
}

static bool is_brief(const struct wording *wording, struct span list)
{
    if (span_length(list) > MOST_BRIEF_SOURCE_BYTES)
        return false;
    g_autoptr(GString) text = g_string_new("");
    write_items(&(struct writer){wording, text, .is_whole = true}, list);
    return text->len <= BRIEF_LIST_BYTES;
}

static void write_function_parameters(struct writer writer, const struct component *component)
{
    if (!span_length(component->parameters))
        return;
    writer.section = SECTION_PARAMETERS;
    bool has_list = write_list(&writer, component->parameters, false);
    writer.section = SECTION_QUALIFIERS;
    struct span qualifiers = component->qualifiers;
    if (!is_shown(
            &writer,
            (struct gap){.kind = GAP_QUALIFIERS, .hidden = qualifiers, .next = qualifiers.start}))
        return;
    writer.is_whole = is_brief(writer.wording, component->parameters);
    writer.gaps = NULL;
    if (!has_list)
        write_list(&writer, component->parameters, true);
    write_span(&writer, qualifiers);
}

static void write_component(struct writer *writer, const struct component *component, bool is_type,
                            bool is_scope)
{
    unsigned lambda = component_lambda_number(component);
    if (lambda)
        g_string_append_printf(writer->text, "lambda#%u", lambda);
    else
        write_span(writer, component->word);
    struct writer inner = *writer;
    inner.is_whole &= !is_scope;
    write_type(&inner, component->conversion);
    bool has_arguments = span_length(component->arguments) &&
                         *marks_at(writer->wording, component->arguments.start) & 1 << GAP_LIST;
    if (has_arguments && component->word.end[-1] == '<')
        g_string_append_c(writer->text, ' ');
    write_list(&inner, component->arguments, is_type && !is_scope);
    if (!is_type)
        write_function_parameters(inner, component);
    else if (write_list(&inner, component->parameters, !is_scope))
        write_span(writer, component->qualifiers);
}

/* A lambda's type means nothing without its function. */
static void write_name(struct writer *writer, const struct component *name, unsigned count,
                       bool is_type)
{
    struct writer scopes = *writer;
    scopes.section = is_type ? writer->section : SECTION_SCOPES;
    unsigned first = count - 1;
    while (first > 0 &&
           (component_lambda_number(&name[first]) ||
            is_shown(&scopes, (struct gap){.kind = GAP_SCOPE,
                                           .hidden = {name->word.start, name[first].word.start},
                                           .next = name[first - 1].word.start})))
        first--;
    for (unsigned index = first; index < count; index++) {
        g_string_append(writer->text, index > first ? "::" : "");
        write_component(writer, &name[index], is_type, index + 1 < count);
    }
}

static void write_type(struct writer *writer, struct span type)
{
    while (type.start < type.end) {
        g_autoptr(GArray) name = syntax_read_name(type);
        const char *list_end = name || *type.start != '(' ? NULL : syntax_skip_list(type);
        if (name) {
            write_name(writer, (const struct component *)name->data, name->len, true);
            type.start = last_component(name)->qualifiers.end;
        } else if (list_end) {
            write_list(writer, (struct span){type.start, list_end}, true);
            type.start = list_end;
        } else {
            g_string_append_c(writer->text, *type.start++);
        }
    }
}

/* How many of the components name the function: for a lambda, the one that it is written in. */
static unsigned function_length(const GArray *name)
{
    const struct component *all = (const struct component *)name->data;
    unsigned count = name->len;
    while (count >= 2 && span_starts_with(all[count - 1].word, "operator()") &&
           component_lambda_number(&all[count - 2]))
        count -= 2;
    return count;
}

static void write_function(struct writer *writer)
{
    g_autoptr(GArray) name = components_of(writer->wording);
    const struct component *all = (const struct component *)name->data;
    unsigned count = function_length(name);
    for (unsigned end = name->len; end > count; end -= 2) {
        const struct component *lambda = &all[end - 2];
        g_string_append(writer->text, "lambda");
        write_list(writer, lambda[1].arguments, false);
        if (is_shown(writer, (struct gap){.kind = GAP_NUMBER,
                                          .hidden = lambda->word,
                                          .next = lambda->word.start}))
            g_string_append_printf(writer->text, " #%u", component_lambda_number(lambda));
        g_string_append(writer->text, end > 2 ? " in " : "");
    }
    if (count)
        write_name(writer, all, count, false);
}

char *wording_text(const struct wording *wording, GArray *gaps)
{
    struct writer writer = {wording, g_string_new(""), gaps, .section = SECTION_ARGUMENTS};
    write_function(&writer);
    return g_string_free(writer.text, false);
}

char *wording_terse_text(const struct wording *wording)
{
    g_autoptr(GString) innermost = g_string_new("");
    struct writer writer = {wording, g_string_new(""), .innermost = innermost};
    write_function(&writer);
    return g_string_free(writer.text, false);
}

bool wording_is_lambda(const struct wording *wording)
{
    g_autoptr(GArray) name = components_of(wording);
    return function_length(name) < name->len;
}

bool wording_gap_is_brief(const struct wording *wording, const struct gap *gap)
{
    return gap->kind == GAP_LIST && is_brief(wording, gap->hidden);
}

void wording_fill(struct wording *wording, const struct gap *gap, bool is_whole)
{
    *marks_at(wording, gap->next) |= 1 << gap->kind | (is_whole ? SHOWN_WHOLE : 0);
}

/* NULL if the function has none. The function is the component after it. */
static const struct component *scope_of(const GArray *name)
{
    unsigned count = function_length(name);
    return count < 2 ? NULL : &g_array_index(name, struct component, count - 2);
}

void wording_note_class(const struct wording *wording, GHashTable *classes)
{
    g_autoptr(GArray) name = components_of(wording);
    const struct component *scope = scope_of(name);
    if (!scope || span_length(scope->arguments))
        return;
    struct span word = scope[1].word;
    if (span_length(scope[1].qualifiers) || spans_are_equal(word, scope->word) ||
        *word.start == '~' || span_starts_with(word, "operator()") ||
        span_starts_with(word, "operator[]"))
        g_hash_table_add(classes,
                         g_strndup(wording->signature, scope->word.end - wording->signature));
}

/* A symbol does not tell a class from a namespace. In doubt a capital letter decides. */
void wording_keep_class(struct wording *wording, GHashTable *classes)
{
    g_autoptr(GArray) name = components_of(wording);
    const struct component *scope = scope_of(name);
    if (!scope)
        return;
    g_autofree char *path = g_strndup(wording->signature, scope->word.end - wording->signature);
    if (span_length(scope->arguments) ||
        g_ascii_isupper(scope->word.start[strspn(scope->word.start, "_")]) ||
        g_hash_table_contains(classes, path))
        *marks_at(wording, scope->word.start) |= 1 << GAP_SCOPE;
}
