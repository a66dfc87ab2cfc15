#include "analyzer/names/signature.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "analyzer/names/syntax.h"

/* Older demanglers have no limit. That of newer ones refuses names of over 1,024 bytes. */
#ifndef DMGL_NO_RECURSE_LIMIT
#define DMGL_NO_RECURSE_LIMIT 0
#endif

/* The demangler works on the stack, and a name can double with every few bytes of its symbol. */
enum { MOST_SYMBOL_BYTES = 4096, MOST_NAME_BYTES = 256 << 10 };

struct output {
    GString *text;
    jmp_buf escape; /* safe, since this demangler allocates nothing */
};

static void take_piece(const char *piece, size_t size, void *data)
{
    struct output *output = data;
    if (output->text->len + size > MOST_NAME_BYTES)
        longjmp(output->escape, 1);
    g_string_append_len(output->text, piece, (gssize)size);
}

static bool demangle(const char *symbol, GString *text)
{
    if (!g_str_has_prefix(symbol, "_Z") || strlen(symbol) > MOST_SYMBOL_BYTES)
        return false;
    struct output output = {text};
    if (setjmp(output.escape))
        return false;
    return cplus_demangle_v3_callback(
               symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT, take_piece,
               &output) &&
           g_utf8_validate(text->str, -1, NULL);
}

static char *tidy(const char *text)
{
    static const char *const unsaid[] = {"(anonymous namespace)::", "{anonymous}::", "__cxx11::"};
    static const char spelt_string[] =
        "basic_string<char, std::char_traits<char>, std::allocator<char> >";
    GString *tidied = g_string_new("");
    for (struct span rest = {text, text + strlen(text)}; span_length(rest);) {
        const char *at = rest.start;
        if (span_starts_with(rest, " [with ") || span_starts_with(rest, " [clone "))
            break;
        for (size_t index = 0; index < G_N_ELEMENTS(unsaid); index++)
            if (*at == *unsaid[index] && span_starts_with(rest, unsaid[index]))
                rest.start += strlen(unsaid[index]);
        if (span_starts_with(rest, "[abi:") && strchr(rest.start, ']'))
            rest.start = strchr(rest.start, ']') + 1;
        if (span_starts_with(rest, spelt_string)) {
            g_string_append(tidied, "string");
            rest.start += strlen(spelt_string);
        }
        if (rest.start == at)
            g_string_append_c(tidied, *rest.start++);
    }
    return g_string_free(tidied, false);
}

/* A name that the user gave to a region may hold parentheses too, and must stay as it is. */
static bool looks_declared(const struct region *region, const char *text, const GArray *name)
{
    static const char *const types[] = {"void ", "int ", "double ", "bool "};
    bool has_type = false;
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++)
        has_type |= g_str_has_prefix(text, types[index]);
    bool has_symbol = *region->linkage && !g_str_equal(region->linkage, region->name);
    return span_length(last_component(name)->parameters) &&
           (has_symbol || has_type || name->len > 1);
}

char *signature_of(const struct region *region)
{
    if (!g_str_has_prefix(region->linkage, "_Z") && !strpbrk(region->name, "(<"))
        return NULL;
    g_autoptr(GString) demangled = g_string_new("");
    bool is_demangled = demangle(region->linkage, demangled);
    g_autofree char *text = tidy(is_demangled ? demangled->str : region->name);
    g_autoptr(GArray) name = syntax_read_function(text);
    if (!name)
        return NULL;
    const char *start = g_array_index(name, struct component, 0).word.start;
    /* What a demangler puts first is no return type, but words such as "virtual thunk to". */
    bool is_function = is_demangled || region_has_partial_name(region)
                           ? start == text
                           : looks_declared(region, text, name);
    return is_function ? g_strdup(start) : NULL;
}
