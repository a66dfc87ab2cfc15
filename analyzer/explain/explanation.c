#include "analyzer/explain/explanation.h"

#include <math.h>

static void finding_destroy(void *data)
{
    struct finding *finding = data;
    g_free(finding->headline);
    g_ptr_array_unref(finding->details);
    g_ptr_array_unref(finding->functions);
    g_free(finding->next_step);
    g_free(finding);
}

static void listing_clear(void *listing)
{
    source_file_destroy(((struct listing *)listing)->file);
}

struct explanation *explanation_create(const struct analysis *analysis)
{
    struct explanation *explanation = g_new(struct explanation, 1);
    *explanation = (struct explanation){analysis,
                                        g_ptr_array_new_with_free_func(finding_destroy),
                                        .outlook = g_string_new(""),
                                        .measured_seconds = NAN,
                                        .predicted_seconds = NAN,
                                        .listings = LIST_OF(listing)};
    g_array_set_clear_func(explanation->listings, listing_clear);
    notes_init(&explanation->notes);
    return explanation;
}

void explanation_destroy(struct explanation *explanation)
{
    g_ptr_array_unref(explanation->findings);
    g_string_free(explanation->outlook, true);
    notes_deinit(&explanation->notes);
    g_array_unref(explanation->listings);
    g_free(explanation->missing_sources);
    g_free(explanation);
}

struct finding *finding_add(struct explanation *explanation, const char *kind, char *headline)
{
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){kind,
                                headline,
                                g_ptr_array_new_with_free_func(g_free),
                                .functions = g_ptr_array_new_with_free_func(g_free),
                                .gain_seconds = NAN,
                                .metric = METRIC_TIME,
                                .rank = NO_ID};
    g_ptr_array_add(explanation->findings, finding);
    return finding;
}

void finding_set_program(struct finding *finding, const struct program *program)
{
    if (!program)
        return;
    g_autofree char *headline = finding->headline;
    finding->headline = g_strdup_printf("%s: %s", program->name, headline);
    finding->program = program;
}

void finding_name(struct finding *finding, const struct region *function)
{
    g_autofree char *name =
        function->label.owner ? g_strdup(function->label.owner) : region_short_name(function);
    if (!g_ptr_array_find_with_equal_func(finding->functions, name, g_str_equal, NULL))
        g_ptr_array_add(finding->functions, g_steal_pointer(&name));
}

void finding_detail(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(finding->details, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void outlook_add(struct explanation *explanation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(explanation->outlook, explanation->outlook->len ? " " : "");
    g_string_append_vprintf(explanation->outlook, format, arguments);
    va_end(arguments);
}
