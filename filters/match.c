#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "filters/filter.h"
#include "filters/fortran_names.h"
#include "filters/rule_index.h"

enum form { FORM_SHOWN, FORM_MANGLED, FORM_BASE_NAME, FORM_MPI };

struct search {
    struct rule_list *list;
    GArray *candidates;
    long last; /* the last rule that has matched, or -1 */
};

static bool sees(const struct filter_rule *rule, enum form form)
{
    switch (form) {
    case FORM_MPI:
        return g_str_has_prefix(rule->pattern, "MPI_");
    case FORM_BASE_NAME:
        return !strchr(rule->pattern, '/');
    default:
        return rule->is_mangled == (form == FORM_MANGLED);
    }
}

static void try_form(struct search *search, const char *text, enum form form)
{
    if (!text || !*text || !search->list->rules->len)
        return;
    g_array_set_size(search->candidates, 0);
    rule_index_candidates(search->list->index, text, search->candidates);
    for (unsigned index = 0; index < search->candidates->len; index++) {
        long number = g_array_index(search->candidates, unsigned, index);
        struct filter_rule *rule = &g_array_index(search->list->rules, struct filter_rule, number);
        if ((number > search->last || !rule->has_matched) && sees(rule, form) &&
            fnmatch(rule->pattern, text, 0) == 0) {
            rule->has_matched = true;
            search->last = MAX(search->last, number);
        }
    }
}

static bool ends_excluded(const struct search *search)
{
    return search->last >= 0 &&
           g_array_index(search->list->rules, struct filter_rule, search->last).excludes;
}

/* A C++ name without its parameters, or a Fortran procedure without its module. */
static char *short_name(const char *name, const char *linkage)
{
    if (g_str_has_prefix(linkage, "_Z"))
        return cplus_demangle_v3(linkage, DMGL_ANSI);
    g_autofree char *procedure = fortran_demangle(linkage);
    if (procedure)
        return g_strdup(strstr(procedure, "::") + strlen("::"));
    const char *parameters = strchr(name, '(');
    return parameters ? g_strndup(name, parameters - name) : NULL;
}

static const char *linkage_of(const struct filter_subject *subject)
{
    return subject->linkage && *subject->linkage ? subject->linkage : subject->name;
}

bool filter_excludes(struct filter *filter, const struct filter_subject *subject)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(unsigned));
    struct search regions = {&filter->regions, candidates, -1};
    if (subject->is_mpi) {
        try_form(&regions, subject->name, FORM_MPI);
        return ends_excluded(&regions);
    }
    const char *linkage = linkage_of(subject);
    g_autofree char *shortened = short_name(subject->name, linkage);
    try_form(&regions, subject->name, FORM_SHOWN);
    try_form(&regions, shortened, FORM_SHOWN);
    try_form(&regions, linkage, FORM_MANGLED);

    struct search files = {&filter->files, candidates, -1};
    const char *slash = subject->file ? strrchr(subject->file, '/') : NULL;
    try_form(&files, subject->file, FORM_SHOWN);
    try_form(&files, slash ? slash + 1 : NULL, FORM_BASE_NAME);
    return ends_excluded(&regions) || ends_excluded(&files);
}

bool filter_pattern_matches(const char *pattern, const struct filter_subject *subject)
{
    if (subject->is_mpi)
        return g_str_has_prefix(pattern, "MPI_") && fnmatch(pattern, subject->name, 0) == 0;
    const char *linkage = linkage_of(subject);
    g_autofree char *shortened = short_name(subject->name, linkage);
    return fnmatch(pattern, subject->name, 0) == 0 || fnmatch(pattern, linkage, 0) == 0 ||
           (shortened && fnmatch(pattern, shortened, 0) == 0);
}

bool filter_excludes_all(const struct filter *filter)
{
    for (unsigned number = filter->regions.rules->len; number-- > 0;) {
        const struct filter_rule *rule =
            &g_array_index(filter->regions.rules, struct filter_rule, number);
        if (!rule->excludes)
            return false;
        if (!rule->pattern[strspn(rule->pattern, "*")])
            return true;
    }
    return false;
}

/* A newline in the path or the pattern is spelt as the analyzer shows it. */
static void append_rule(GString *lines, const struct filter *filter, const struct filter_rule *rule)
{
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "%s:%u: %s %s", filter->origin, rule->line,
                    rule->excludes ? "EXCLUDE" : "INCLUDE", rule->pattern);
    for (const char *at = line->str; *at; at++)
        if (*at == '\n')
            g_string_append(lines, "\\u000a");
        else
            g_string_append_c(lines, *at);
    g_string_append_c(lines, '\n');
}

void filter_list_unmatched(const struct filter *filter, GString *lines)
{
    const GArray *lists[] = {filter->files.rules, filter->regions.rules};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (unsigned number = 0; number < lists[list]->len; number++) {
            const struct filter_rule *rule =
                &g_array_index(lists[list], struct filter_rule, number);
            if (!rule->has_matched)
                append_rule(lines, filter, rule);
        }
}
