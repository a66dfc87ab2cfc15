/*
 * Filter files, in Score-P's format. This one parser and matcher serves the runtime's helper, the
 * scorer and the compiler wrapper, so the three agree.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { FILTER_MAX_BYTES = 16 << 20 };

struct filter_rule {
    char *pattern;
    unsigned line;
    bool excludes;
    bool is_mangled;
    bool has_matched;
};

struct rule_list {
    GArray *rules; /* of struct filter_rule, in the file's order */
    struct rule_index *index;
};

struct filter {
    char *origin;
    struct rule_list files;
    struct rule_list regions;
    GPtrArray *warnings; /* each "file:line: text" */
};

struct filter_subject {
    const char *name;    /* as it is shown: demangled, a Fortran procedure as module::name */
    const char *linkage; /* may be NULL or empty */
    const char *file;    /* likewise */
    bool is_mpi;
};

/* An error reads "origin:line: what was expected". */
struct filter *filter_parse(const char *text, size_t size, const char *origin, GError **error);
struct filter *filter_load(const char *path, GError **error);
void filter_destroy(struct filter *filter);

typedef struct filter Filter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Filter, filter_destroy)

/* The file's bytes, unless there are more than FILTER_MAX_BYTES. */
GBytes *filter_read(const char *path, GError **error);

/* Also notes the rules that match. */
bool filter_excludes(struct filter *filter, const struct filter_subject *subject);

/* Whether a region rule with this pattern would match the name, as shown or as mangled. */
bool filter_pattern_matches(const char *pattern, const struct filter_subject *subject);

/* Whether the region rules alone exclude every function, whatever its name. */
bool filter_excludes_all(const struct filter *filter);

/* Appends a line for each rule that has matched nothing so far. */
void filter_list_unmatched(const struct filter *filter, GString *lines);

/* The word that matches exactly this name. */
char *filter_escape(const char *name);
