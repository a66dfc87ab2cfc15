#include "compiler-wrapper/outline.h"

#include <stdio.h>
#include <string.h>

enum { BYTES_PER_CYCLE = 8, LEAST_CALL_CYCLES = 10 };

/* GCC takes no loop to run more than 100 times, so one that ends this seldom may be of any size. */
#define LONG_LOOP_EXIT_PERCENT 1.0

struct reader {
    GPtrArray *functions;
    GHashTable *by_definition;
    GHashTable *by_symbol;
    struct outline_function *function; /* whose dump this is */
    bool is_summary;                   /* the last of its three dumps */
    bool has_stack;
    int unbounded_loops;
};

void outline_add_flags(GPtrArray *words)
{
    /* With -flto the compilation ends before the costly passes. Slim dumps have no tables of data.
     */
    add_words(words, "-S", "-flto", "-fno-fat-lto-objects", "-g0", "-w", "-fno-early-inlining",
              "-fno-partial-inlining", "-fno-ipa-sra", "-fdump-tree-lower-lineno-slim=stdout",
              "-fdump-tree-profile_estimate-slim=stdout",
              "-fdump-tree-local-fnsummary2-slim=stdout", NULL);
}

static void free_function(void *pointer)
{
    struct outline_function *function = pointer;
    for (size_t index = 0; index < function->calls->len; index++)
        g_free(g_array_index(function->calls, struct outline_call, index).name);
    g_array_unref(function->calls);
    g_free(function->name);
    g_free(function->file);
    g_free(function);
}

GPtrArray *outline_new(void)
{
    return g_ptr_array_new_with_free_func(free_function);
}

/* The text after the label, or NULL. */
static const char *after(const char *line, const char *label)
{
    const char *found = strstr(line, label);
    return found ? found + strlen(label) : NULL;
}

static double number_after(const char *line, const char *label)
{
    const char *text = after(line, label);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

static void *symbol_key(const char *text)
{
    const char *digits = after(text, "/");
    return GUINT_TO_POINTER(digits ? (unsigned)strtoul(digits, NULL, 10) + 1 : 0);
}

/* Only the first dump has the name as the user wrote it. */
static void read_heading(struct reader *reader, const char *text)
{
    const char *digits = after(text, "funcdef_no=");
    void *key = GUINT_TO_POINTER(digits ? (unsigned)strtoul(digits, NULL, 10) + 1 : 0);
    reader->function = g_hash_table_lookup(reader->by_definition, key);
    reader->is_summary = false;
    if (reader->function)
        return;
    reader->function = g_new0(struct outline_function, 1);
    reader->function->calls = g_array_new(false, false, sizeof(struct outline_call));
    size_t length = strcspn(text, " .");
    reader->function->name = length && text[length] == ' ' ? g_strndup(text, length) : NULL;
    g_ptr_array_add(reader->functions, reader->function);
    g_hash_table_insert(reader->by_definition, key, reader->function);
}

static void read_early_line(struct reader *reader, const char *line, const char *text)
{
    struct outline_function *function = reader->function;
    if (*text == '[' && !function->file) {
        function->file = g_strndup(text + 1, strcspn(text + 1, ":"));
    } else if (g_str_has_prefix(line, ";; ") && g_str_has_suffix(line, " loops found")) {
        /* The function itself counts as one. */
        reader->unbounded_loops = (int)CLAMP(number_after(line, ";; "), 1, G_MAXINT) - 1;
    } else if (g_str_has_prefix(text, "loop iterations heuristics")) {
        reader->unbounded_loops -= number_after(text, ": ") > LONG_LOOP_EXIT_PERCENT;
    } else if (g_str_has_prefix(line, "IPA function summary for ")) {
        g_hash_table_insert(reader->by_symbol, symbol_key(line), function);
        function->is_inlinable = strstr(line, " inlinable") != NULL;
        function->is_open_ended = reader->unbounded_loops > 0;
        reader->unbounded_loops = 0;
        reader->is_summary = true;
    }
}

/* GCC's estimate gives any copy the cost of one call. */
static void read_statement(struct reader *reader, const char *text)
{
    struct outline_function *function = reader->function;
    const char *last_argument = strrchr(text, ',');
    const char *array_type = g_str_has_prefix(text, "MEM") ? strstr(text, "]>") : NULL;
    if (last_argument &&
        (strstr(text, "memcpy (") || strstr(text, "memset (") || strstr(text, "memmove ("))) {
        double bytes = number_after(last_argument, ", ");
        function->cycles += bytes / BYTES_PER_CYCLE;
        function->is_open_ended |= !(bytes > 0);
    } else if (array_type) {
        const char *length = memrchr(text, '[', array_type - text);
        function->cycles += length ? number_after(length, "[") / BYTES_PER_CYCLE : 0;
    } else if (g_str_has_suffix(text, " = {};")) {
        /* A whole variable that is not on the stack, and whose size is not told. */
        function->is_open_ended |= !reader->has_stack && text[strcspn(text, " *[-.")] == ' ' &&
                                   !g_str_has_prefix(text, "MEM");
    }
}

static void add_call(struct outline_function *function, const char *text)
{
    struct outline_call call = {g_strndup(text, strcspn(text, "/ ")), .frequency = 1,
                                .symbol = GPOINTER_TO_UINT(symbol_key(text))};
    g_array_append_val(function->calls, call);
}

static void read_call_details(GArray *calls, const char *text)
{
    if (calls->len == 0)
        return;
    struct outline_call *call = &g_array_index(calls, struct outline_call, calls->len - 1);
    call->frequency = number_after(text, "freq:");
    call->is_in_loop = number_after(text, "loop depth:") > 0;
    call->is_instruction = after(text, "time:") && number_after(text, "time:") < LEAST_CALL_CYCLES;
}

static void read_summary_line(struct reader *reader, const char *line, const char *text)
{
    struct outline_function *function = reader->function;
    size_t indent = text - line;
    if (g_str_has_prefix(text, "global time:")) {
        function->cycles += number_after(text, ":");
    } else if (g_str_has_prefix(text, "self size:")) {
        function->size = (unsigned)CLAMP(number_after(text, ":"), 0, G_MAXINT);
    } else if (g_str_has_prefix(text, "self stack:")) {
        function->cycles += number_after(text, ":") / BYTES_PER_CYCLE;
        reader->has_stack = number_after(text, ":") > 0;
    } else if (strstr(text, "loop depth:")) {
        if (indent == 4)
            add_call(function, "");
        read_call_details(function->calls, text);
    } else if (indent == 4 && text[strcspn(text, "/ ")] == '/') {
        add_call(function, text);
    } else if (g_str_has_prefix(line, "__attribute__")) {
        function->is_always_inlined |= strstr(line, "always_inline") != NULL;
    } else if (indent == 2) {
        read_statement(reader, text);
    }
}

static void link_calls(const struct reader *reader, const struct outline_function *function)
{
    for (size_t index = 0; index < function->calls->len; index++) {
        struct outline_call *call = &g_array_index(function->calls, struct outline_call, index);
        call->callee = call->symbol
                           ? g_hash_table_lookup(reader->by_symbol, GUINT_TO_POINTER(call->symbol))
                           : NULL;
    }
}

void outline_read(GPtrArray *functions, char *dumps)
{
    g_autoptr(GHashTable) by_definition = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    struct reader reader = {functions, by_definition, by_symbol};
    size_t first = functions->len;
    for (char *line; (line = strsep(&dumps, "\n"));) {
        const char *text = line + strspn(line, " ");
        if (g_str_has_prefix(line, ";; Function "))
            read_heading(&reader, after(line, ";; Function "));
        else if (reader.function && reader.is_summary)
            read_summary_line(&reader, line, text);
        else if (reader.function)
            read_early_line(&reader, line, text);
    }
    for (size_t index = first; index < functions->len; index++)
        link_calls(&reader, functions->pdata[index]);
}
