#include "analyzer/compare/digest.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"

static void function_clear(void *data)
{
    struct digest_function *function = data;
    g_free(function->name);
    g_free(function->stem);
    g_free(function->full_name);
    g_free(function->file);
}

static void finding_clear(void *data)
{
    struct digest_finding *finding = data;
    g_free(finding->kind);
    g_free(finding->headline);
    g_ptr_array_unref(finding->functions);
}

struct digest *digest_create(const char *source)
{
    struct digest *digest = g_new(struct digest, 1);
    *digest = (struct digest){g_utf8_make_valid(source, -1), .promised_seconds = NAN,

                              .loop_seconds = NAN, .functions = LIST_OF(digest_function),
                              .findings = LIST_OF(digest_finding)};
    g_array_set_clear_func(digest->functions, function_clear);
    g_array_set_clear_func(digest->findings, finding_clear);
    return digest;
}

void digest_destroy(struct digest *digest)
{
    g_free(digest->source);
    for (int condition = 0; condition < CONDITION_COUNT; condition++)
        g_free(digest->conditions[condition]);
    g_array_unref(digest->functions);
    g_array_unref(digest->findings);
    g_free(digest);
}

static bool *mark_kept(const struct digest *digest, unsigned most)
{
    g_autoptr(GArray) ranking = LIST_OF(ranked);
    FOR_EACH_IN (const struct digest_function, function, digest->functions) {
        double seconds = fmax(function->figures.mean, function->figures.busy_most);
        g_array_append_vals(
            ranking,
            &(struct ranked){function, function->is_throttled ? DBL_MAX : seconds, function->name},
            1);
    }
    rankings_sort(ranking);
    bool *is_kept = g_new0(bool, digest->functions->len);
    for (unsigned place = 0; place < most; place++) {
        uint32_t index =
            (const struct digest_function *)g_array_index(ranking, struct ranked, place).item -
            digest_function(digest, 0);
        while (!is_kept[index]) {
            is_kept[index] = true;
            struct digest_caller caller = digest_function(digest, index)->callers[0];
            index = caller.share > 0 ? caller.function : index;
        }
    }
    return is_kept;
}

void digest_prune(struct digest *digest, unsigned most)
{
    unsigned count = digest->functions->len;
    if (count <= most)
        return;
    g_autofree bool *is_kept = mark_kept(digest, most);
    g_autofree uint32_t *places = g_new(uint32_t, count);
    unsigned kept = 0;
    for (unsigned index = 0; index < count; index++) {
        struct digest_function function = *digest_function(digest, index);
        places[index] = kept;
        *digest_function(digest, index) = (struct digest_function){0};
        if (is_kept[index])
            *digest_function(digest, kept++) = function;
        else
            function_clear(&function);
    }
    g_array_set_size(digest->functions, kept);
    FOR_EACH_IN (struct digest_function, function, digest->functions)
        for (struct digest_caller *caller = function->callers;
             caller < function->callers + DIGEST_CALLERS; caller++)
            *caller = caller->share > 0 && is_kept[caller->function]
                          ? (struct digest_caller){places[caller->function], caller->share}
                          : (struct digest_caller){0};
    digest->is_pruned |= kept < count;
}
