/*
 * Reads C++ names as a demangler prints them. It works on text, and not on libiberty's components,
 * since inlined functions and some tools' regions have no mangled name.
 */
#pragma once

#include "runtime/support/loops.h"

/* Part of a string. */
struct span {
    const char *start;
    const char *end;
};

static inline size_t span_length(struct span span)
{
    return span.end - span.start;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span_length(span) >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

static inline bool spans_are_equal(struct span first, struct span second)
{
    return span_length(first) == span_length(second) &&
           memcmp(first.start, second.start, span_length(first)) == 0;
}

/* What stands between two "::". The spans follow each other, and all but the word may be empty. */
struct component {
    struct span word;       /* a name, "operator<<" or "{lambda(int)#1}" */
    struct span conversion; /* the type after "operator " */
    struct span arguments;  /* these two with their brackets */
    struct span parameters;
    struct span qualifiers;
};

/* Of struct component, outermost first. NULL unless a qualified name starts the text. */
GArray *syntax_read_name(struct span text);

static inline const struct component *last_component(const GArray *name)
{
    return &g_array_index(name, struct component, name->len - 1);
}

/* The same for a whole declaration, whose return type is passed over. */
GArray *syntax_read_function(const char *text);

/* The end of the list that starts the text with a bracket, or NULL if it has none. */
const char *syntax_skip_list(struct span text);

/* The comma or the closing bracket after the first item of the rest of a list. */
const char *syntax_skip_item(struct span rest);

/* A lambda's number within its function, from 1; 0 for any other component. */
unsigned component_lambda_number(const struct component *component);

static inline bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || character & 0x80;
}
