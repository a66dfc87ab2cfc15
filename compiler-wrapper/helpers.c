#include "compiler-wrapper/helpers.h"

#include <math.h>
#include <string.h>

#include "compiler-wrapper/filtering.h"
#include "compiler-wrapper/trial.h"
#include "runtime/support/whole_files.h"

enum {
    /* A call of this length is far below those that the throttle takes out. */
    MAX_HELPER_CYCLES = 600,
    MAX_DEPTH = 64,
};

/* These have no effect beside their result, and an outline counts the bytes of a copy. */
#define SMALL_LIBRARY_CALLS                                                                       \
    "^(__builtin_)?(mem(cpy|set|move)|(c?(a?(sin|cos|tan)h?|exp|log|sqrt|pow|abs)|atan2|cexpi|"   \
    "sincos|exp(2|10|m1)|log(2|10|1p)|powi|cbrt|hypot|erfc?|f(abs|min|max|mod|ma|dim)|remainder|" \
    "copysign|trunc|(i|l|ll)?(floor|ceil|round|rint)|nearbyint|ldexp|scalbn|frexp|modf)[fl]?)$"

struct cost {
    double cycles; /* infinite unless all that it calls is small too */
    unsigned size;
    bool is_in_loop;
};

struct survey {
    GHashTable *costs; /* by function */
    GRegex *small_calls;
};

GPtrArray *helpers_ask(const struct command *command)
{
    GPtrArray *functions = outline_new();
    /* Some options leave files beside the output. */
    g_autofree char *folder = trial_make_folder();
    if (!folder)
        return functions;
    g_autofree char *output = g_build_filename(folder, "conftest.s", NULL);
    for (size_t index = 0; index < command->sources->len; index++) {
        g_autoptr(GPtrArray) words = command_for_source(command, index);
        outline_add_flags(words);
        add_words(words, "-o", output, NULL);
        g_autofree char *dumps = command_output(words);
        if (dumps)
            outline_read(functions, dumps);
    }
    temporary_remove(folder);
    return functions;
}

static struct cost *cost_of(struct survey *survey, const struct outline_function *function,
                            int depth)
{
    struct cost *cost = g_hash_table_lookup(survey->costs, function);
    if (cost)
        return cost;
    /* A recursion finds this. */
    cost = g_new(struct cost, 1);
    *cost = (struct cost){INFINITY, function->size};
    g_hash_table_insert(survey->costs, (void *)function, cost);
    if (!function->is_inlinable || function->is_open_ended || depth == MAX_DEPTH)
        return cost;
    double cycles = function->cycles;
    for (size_t index = 0; index < function->calls->len && cycles <= MAX_HELPER_CYCLES; index++) {
        const struct outline_call *call =
            &g_array_index(function->calls, struct outline_call, index);
        if (call->frequency == 0)
            continue;
        if (call->callee) {
            const struct cost *inner = cost_of(survey, call->callee, depth + 1);
            cycles += call->frequency * inner->cycles;
            cost->size += inner->size;
        } else if (!g_regex_match(survey->small_calls, call->name, 0, NULL)) {
            return cost;
        }
    }
    cost->cycles = cycles <= MAX_HELPER_CYCLES ? cycles : INFINITY;
    return cost;
}

static void mark_callees(struct survey *survey, const struct outline_function *function,
                         bool is_in_loop);

static void mark_in_loop(struct survey *survey, const struct outline_function *function)
{
    struct cost *cost = cost_of(survey, function, 0);
    if (cost->is_in_loop || isinf(cost->cycles))
        return;
    cost->is_in_loop = true;
    mark_callees(survey, function, true);
}

static void mark_callees(struct survey *survey, const struct outline_function *function,
                         bool is_in_loop)
{
    for (size_t index = 0; index < function->calls->len; index++) {
        const struct outline_call *call =
            &g_array_index(function->calls, struct outline_call, index);
        if (call->callee && (is_in_loop || call->is_in_loop))
            mark_in_loop(survey, call->callee);
    }
}

static bool can_have_hooks(const struct outline_function *function, char **hookless_files)
{
    for (char **part = hookless_files; function->file && *part; part++)
        if (**part && strstr(function->file, *part))
            return false;
    return function->name != NULL;
}

void helpers_init(struct helpers *helpers, const GPtrArray *functions, const char *hookless_files,
                  const struct filter *filter)
{
    g_autoptr(GHashTable) costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GRegex) small_calls = g_regex_new(SMALL_LIBRARY_CALLS, G_REGEX_RAW, 0, NULL);
    struct survey survey = {costs, small_calls};
    for (size_t index = 0; index < functions->len; index++) {
        const struct outline_function *function = functions->pdata[index];
        if (function->is_always_inlined)
            mark_in_loop(&survey, function);
        mark_callees(&survey, function, false);
    }

    g_auto(GStrv) files = g_strsplit(hookless_files, ",", -1);
    g_autoptr(GString) kept = g_string_new("");
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    for (size_t index = 0; index < functions->len; index++) {
        struct outline_function *function = functions->pdata[index];
        if (!can_have_hooks(function, files))
            continue;
        const struct cost *cost = cost_of(&survey, function, 0);
        if (isinf(cost->cycles) || (filter && filtering_asks_for(filter, function->name)))
            g_string_append_printf(kept, ",%s", function->name);
        else if (cost->is_in_loop)
            g_ptr_array_add(unwanted, function);
    }

    *helpers = (struct helpers){g_string_new(""), true};
    for (size_t index = 0; index < unwanted->len; index++) {
        const struct outline_function *function = unwanted->pdata[index];
        helpers->largest_size = MAX(helpers->largest_size, cost_of(&survey, function, 0)->size);
        if (strstr(kept->str, function->name) || helpers->list->len > MAX_LIST_BYTES)
            helpers->is_complete = false;
        else
            g_string_append_printf(helpers->list, ",%s", function->name);
    }
}

void helpers_deinit(struct helpers *helpers)
{
    if (helpers->list)
        g_string_free(helpers->list, true);
}
