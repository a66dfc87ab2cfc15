#include "analyzer/names/syntax.h"

/* This also bounds the recursion of those who go into lists. */
enum { MOST_NESTING = 200 };

static const char *skip_letters(struct span text)
{
    while (text.start < text.end && is_name_character(*text.start))
        text.start++;
    return text.start;
}

static const char *skip_any(struct span text, const char *const *choices)
{
    for (; *choices; choices++)
        if (span_starts_with(text, *choices))
            return text.start + strlen(*choices);
    return text.start;
}

static bool is_operator(struct span word)
{
    return span_length(word) == strlen("operator") && span_starts_with(word, "operator");
}

/* An operator's signs belong to its word, so that they are not taken for brackets. */
static const char *skip_word(struct span text)
{
    static const char *const signs[] = {
        "()", "[]", "<=>", "<<=", ">>=", "->*", " new[]", " new []", " delete[]", " delete []",
        "<<", ">>", "<=",  ">=",  "->",  "==",  "!=",     "&&",      "||",        "++",
        "--", "+=", "-=",  "*=",  "/=",  "%=",  "&=",     "|=",      "^=",        NULL};
    const char *end = skip_letters(text);
    if (!is_operator((struct span){text.start, end}) || end == text.end)
        return end;
    struct span rest = {end, text.end};
    if (span_starts_with(rest, "\"\""))
        return skip_letters((struct span){end + 2 + span_starts_with(rest, "\"\" "), text.end});
    const char *after = skip_any(rest, signs);
    return after == end && strchr("<>=!+-*/%&|^~,", *end) ? end + 1 : after;
}

/*
 * Finds the first comma or closing bracket outside all lists. In an expression "<" and ">" are no
 * brackets; the demangler puts their operands, and any ">" among arguments, in parentheses.
 */
static const char *scan(struct span text, bool stops_at_comma, char closer)
{
    char closers[MOST_NESTING] = {closer};
    int depth = 0;
    bool follows_word = false;
    for (const char *at = text.start; at < text.end;) {
        struct span rest = {at, text.end};
        if (is_name_character(*at)) {
            at = skip_word(rest);
            at += at[-1] == '<' && span_starts_with((struct span){at, text.end}, " <");
            follows_word = true;
            continue;
        }
        if (depth == 0 && (*at == closer || (*at == ',' && stops_at_comma)))
            return at;
        const char *pair = *at == '<' && !follows_word ? NULL : strchr("()[]{}<>", *at);
        if (pair && strchr("([{<", *at)) {
            if (++depth == MOST_NESTING)
                return NULL;
            closers[depth] = pair[1];
        } else if (*at == closers[depth]) {
            depth--;
        } else if (pair && *at != '>') {
            return NULL;
        }
        at += span_starts_with(rest, "->") ? 2 : 1;
        follows_word = false;
    }
    return NULL;
}

const char *syntax_skip_list(struct span text)
{
    const char *pair =
        span_length(text) && strchr("([{<", *text.start) ? strchr("()[]{}<>", *text.start) : NULL;
    const char *closer =
        pair ? scan((struct span){text.start + 1, text.end}, false, pair[1]) : NULL;
    return closer ? closer + 1 : NULL;
}

const char *syntax_skip_item(struct span rest)
{
    const char *stop = scan(rest, true, rest.end[-1]);
    return stop ? stop : rest.end - 1;
}

/* The type of a conversion, or "new", runs up to the parameters. */
static const char *skip_conversion(struct span text)
{
    const char *at = text.start;
    while (at && at < text.end) {
        const char *after = syntax_skip_list((struct span){at, text.end});
        bool is_last_list = *at == '(' && after && (after == text.end || *after != '(');
        if (is_last_list && at[-1] != ' ')
            break;
        at = after ? after : strchr("([{<", *at) ? NULL : at + 1;
    }
    return at;
}

static const char *skip_qualifiers(struct span text)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " noexcept",
                                             " &&",    " &",        NULL};
    for (const char *after; (after = skip_any(text, qualifiers)) != text.start;)
        text.start = after;
    return text.start;
}

static struct span read_list(const char *at, const char *end, char opener)
{
    const char *after = at < end && *at == opener ? syntax_skip_list((struct span){at, end}) : NULL;
    return (struct span){at, after ? after : at};
}

static bool read_component(struct span text, struct component *component)
{
    const char *letters = text.start + span_starts_with(text, "~");
    bool is_braced = span_starts_with(text, "{");
    const char *at =
        is_braced ? syntax_skip_list(text) : skip_word((struct span){letters, text.end});
    if (!at || at == letters)
        return false;
    component->word = (struct span){text.start, at};
    if (is_operator(component->word) && span_starts_with((struct span){at, text.end}, " "))
        at = skip_conversion((struct span){at, text.end});
    if (!at)
        return false;
    component->conversion = (struct span){component->word.end, at};
    at += at[-1] == '<' && span_starts_with((struct span){at, text.end}, " <");
    component->arguments = read_list(at, is_braced ? at : text.end, '<');
    component->parameters = read_list(component->arguments.end, text.end, '(');
    at = component->parameters.end;
    component->qualifiers = (struct span){
        at, span_length(component->parameters) ? skip_qualifiers((struct span){at, text.end}) : at};
    return true;
}

GArray *syntax_read_name(struct span text)
{
    GArray *name = NULL;
    for (struct component component; read_component(text, &component);) {
        name = name ? name : LIST_OF(component);
        g_array_append_val(name, component);
        text.start = component.qualifiers.end;
        if (!span_starts_with(text, "::"))
            break;
        text.start += strlen("::");
    }
    return name;
}

GArray *syntax_read_function(const char *text)
{
    struct span rest = {text, text + strlen(text)};
    while (span_length(rest)) {
        GArray *name = syntax_read_name(rest);
        const char *after = name ? last_component(name)->qualifiers.end : rest.start;
        if (after == rest.end)
            return name;
        if (name)
            g_array_unref(name);
        else if (!strchr(" *&", *after++))
            return NULL;
        rest.start = after;
    }
    return NULL;
}

/* GCC writes "{lambda(int)#1}". Clang writes "$_0", and counts through the file. */
unsigned component_lambda_number(const struct component *component)
{
    struct span word = component->word;
    if (span_starts_with(word, "$_") && span_length(word) > 2 && g_ascii_isdigit(word.start[2]))
        return g_ascii_strtoull(word.start + 2, NULL, 10) + 1;
    const char *sign =
        span_starts_with(word, "{lambda") ? memrchr(word.start, '#', span_length(word)) : NULL;
    return sign ? g_ascii_strtoull(sign + 1, NULL, 10) : 0;
}
