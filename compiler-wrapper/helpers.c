#include "compiler-wrapper/helpers.h"

#include <math.h>
#include <string.h>

#include "compiler-wrapper/filtering.h"
#include "compiler-wrapper/trial.h"
#include "runtime/support/loops.h"
#include "runtime/support/whole_files.h"

enum {
    /* A call of this length is far below those that the throttle takes out. */
    MAX_HELPER_CYCLES = 600,
    MAX_DEPTH = 64,
    CALL_SIZE = 8, /* GCC limits the growth by inlining, and a call has a size too */
};

/* These have no effect beside their result, and an outline counts the bytes of a copy. */
#define SMALL_LIBRARY_CALLS                                                                       \
    "^(__builtin_)?(mem(cpy|set|move)|(c?(a?(sin|cos|tan)h?|exp|log|sqrt|pow|abs)|atan2|cexpi|"   \
    "sincos|exp(2|10|m1)|log(2|10|1p)|powi|cbrt|hypot|erfc?|f(abs|min|max|mod|ma|dim)|remainder|" \
    "copysign|trunc|(i|l|ll)?(floor|ceil|round|rint)|nearbyint|ldexp|scalbn|frexp|modf)[fl]?)$"

/* GCC does not tell a cold path that ends the program from one that is merely rare. */
#define ENDINGS "abort|assert|exit|stop|error|fail|fatal|panic|die|trap|unreachable|longjmp"

struct cost {
    double cycles; /* infinite unless all that it calls is small too */
    unsigned size; /* these two: with the helpers that it calls */
    unsigned calls;
    bool is_in_loop;
    bool is_called;
};

struct survey {
    GHashTable *costs; /* by function */
    GRegex *small_calls;
    GRegex *endings;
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

static bool has_cold_ending(const struct survey *survey, const struct outline_function *function)
{
    bool found = false;
    FOR_EACH_IN (const struct outline_call, call, function->calls) {
        found |= call->frequency == 0 && g_regex_match(survey->endings, call->name, 0, NULL);
    }
    return found;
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
    bool ignores_cold_calls = has_cold_ending(survey, function);
    for (size_t index = 0; index < function->calls->len && cycles <= MAX_HELPER_CYCLES; index++) {
        const struct outline_call *call =
            &g_array_index(function->calls, struct outline_call, index);
        cost->calls += !call->callee && !call->is_instruction;
        if (call->frequency == 0 && ignores_cold_calls)
            continue;
        if (call->callee) {
            const struct cost *inner = cost_of(survey, call->callee, depth + 1);
            cycles += isinf(inner->cycles) ? INFINITY : call->frequency * inner->cycles;
            cost->size += inner->size;
            cost->calls += inner->calls;
        } else if (!call->is_instruction &&
                   !g_regex_match(survey->small_calls, call->name, 0, NULL)) {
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
    FOR_EACH_IN (const struct outline_call, call, function->calls) {
        if (call->callee)
            cost_of(survey, call->callee, 0)->is_called = true;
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

static bool is_called(const struct survey *survey, const struct outline_function *function)
{
    return ((const struct cost *)g_hash_table_lookup(survey->costs, function))->is_called;
}

static bool is_as_small(const struct helpers *helpers, struct survey *survey,
                        const struct outline_function *function)
{
    unsigned size = function->size;
    unsigned calls = 0;
    FOR_EACH_IN (const struct outline_call, call, function->calls) {
        const struct cost *inner = call->callee ? cost_of(survey, call->callee, 0) : NULL;
        bool is_helper = inner && !isinf(inner->cycles);
        size += is_helper ? inner->size : 0;
        calls += is_helper ? inner->calls : !call->is_instruction;
    }
    size -= MIN(size, CALL_SIZE);
    return size <= helpers->largest_size || size * (calls + 1) <= helpers->largest_weight;
}

static void list_helper(struct helpers *helpers, struct survey *survey, const char *name,
                        const GPtrArray *kept)
{
    GString *list = helpers->list;
    FOR_EACH (const struct outline_function, function, kept) {
        if (!strstr(function->name, name))
            continue;
        list = helpers->ambiguous;
        if (!helpers->endangered && function->is_inlinable && is_called(survey, function) &&
            is_as_small(helpers, survey, function)) {
            helpers->endangered = g_strdup(function->name);
            helpers->namesake = g_strdup(name);
        }
    }
    if (list->len < MAX_LIST_BYTES)
        g_string_append_printf(list, ",%s", name);
}

void helpers_init(struct helpers *helpers, const GPtrArray *functions, const char *hookless_files,
                  const struct filter *filter)
{
    g_autoptr(GHashTable) costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GRegex) small_calls = g_regex_new(SMALL_LIBRARY_CALLS, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) endings = g_regex_new(ENDINGS, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    struct survey survey = {costs, small_calls, endings};
    FOR_EACH (const struct outline_function, function, functions) {
        if (function->is_always_inlined)
            mark_in_loop(&survey, function);
        mark_callees(&survey, function, false);
    }

    g_auto(GStrv) files = g_strsplit(hookless_files, ",", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    *helpers = (struct helpers){g_string_new(""), g_string_new("")};
    FOR_EACH (struct outline_function, function, functions) {
        if (!can_have_hooks(function, files))
            continue;
        const struct cost *cost = cost_of(&survey, function, 0);
        if (isinf(cost->cycles) || (filter && filtering_asks_for(filter, function->name))) {
            g_ptr_array_add(kept, function);
        } else if (cost->is_in_loop) {
            g_ptr_array_add(unwanted, function);
            helpers->largest_size = MAX(helpers->largest_size, cost->size);
            helpers->largest_weight = MAX(helpers->largest_weight, cost->size * (cost->calls + 1));
        }
    }
    FOR_EACH (const struct outline_function, helper, unwanted)
        list_helper(helpers, &survey, helper->name, kept);
}

void helpers_deinit(struct helpers *helpers)
{
    if (!helpers->list)
        return;
    g_string_free(helpers->list, true);
    g_string_free(helpers->ambiguous, true);
    g_free(helpers->endangered);
    g_free(helpers->namesake);
}
