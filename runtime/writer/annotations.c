#include "runtime/writer/annotations.h"

#include <libiberty/demangle.h>

/* These match linkage names, in which no return type comes first. */
#define NVTX_PLUMBING "^(_ZZ?N?K?L?[0-9]+|__)?nvtx"
#define KOKKOS_PLUMBING "^_ZZ?NK?6Kokkos(4Impl|5Tools|9Profiling|[0-9]+parallel_)"

/* A class's name starts with its length, a namespace or a function. GCC may put a star first. */
static char *demangle_type(const char *text)
{
    text += *text == '*';
    bool may_be_class = g_ascii_isdigit(*text) || *text == 'N' || *text == 'Z';
    return may_be_class ? cplus_demangle_v3(text, DMGL_PARAMS | DMGL_ANSI | DMGL_TYPES) : NULL;
}

char *annotations_kernel_name(const char *label)
{
    g_auto(GStrv) parts = g_strsplit(label, "/", 2);
    g_autofree char *functor = parts[0] ? demangle_type(parts[0]) : NULL;
    g_autofree char *tag = functor && parts[1] ? demangle_type(parts[1]) : NULL;
    return functor && (tag || !parts[1]) ? g_strjoin("/", functor, tag, NULL) : g_strdup(label);
}

void annotations_mark_plumbing(struct summary *summary)
{
    uint32_t flags = 0;
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        flags |= region->flags;
    if (!(flags & REGION_RANGE))
        return;
    g_autoptr(GRegex) plumbing =
        g_regex_new(flags & REGION_KERNEL ? NVTX_PLUMBING "|" KOKKOS_PLUMBING : NVTX_PLUMBING,
                    G_REGEX_RAW, 0, NULL);
    FOR_EACH (struct region_record, region, summary->records[RECORD_REGION]) {
        const struct name_record *name = summary_get(summary, RECORD_NAME, region->id);
        if (region->kind == REGION_FUNCTION && name &&
            g_regex_match(plumbing, next_string(name->text), 0, NULL))
            region->flags |= REGION_PLUMBING;
    }
}
