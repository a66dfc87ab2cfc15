/* Fuzzes the filter parser and matcher. The input's end is also a name, which its escape must
 * match. */
#include <stdint.h>
#include <string.h>

#include "filters/filter.h"

enum { NAME_BYTES = 24 };

static void exclude_exactly(const char *name)
{
    g_autofree char *word = filter_escape(name);
    g_autofree char *text =
        g_strconcat("SCOREP_REGION_NAMES_BEGIN EXCLUDE MANGLED ", word, "\n", NULL);
    g_autoptr(Filter) filter = filter_parse(text, strlen(text), "escaped", NULL);
    g_assert_true(filter && filter->regions.rules->len == 1);
    g_assert_true(filter_excludes(filter, &(struct filter_subject){"shown", name}));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    size_t length = MIN(size, NAME_BYTES);
    g_autofree char *name = g_strndup(size ? (const char *)bytes + size - length : "", length);
    if (*name)
        exclude_exactly(name);
    g_autoptr(GError) error = NULL;
    g_autoptr(Filter) filter = filter_parse((const char *)bytes, size, "input", &error);
    g_assert_true(!filter != !error);
    if (!filter)
        return 0;
    const struct filter_subject subjects[] = {
        {"space::name(char)", "_ZN5space4nameEc", "/a/b.c"},
        {"mesh::cut", "__mesh_MOD_cut", "mesh.f90"},
        {"MPI_Send", .is_mpi = true},
        {name, NULL, name},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(subjects); index++)
        filter_excludes(filter, &subjects[index]);
    g_assert_true(!filter_excludes_all(filter) || filter_excludes(filter, subjects));
    g_autoptr(GString) unmatched = g_string_new("");
    filter_list_unmatched(filter, unmatched);
    return 0;
}
