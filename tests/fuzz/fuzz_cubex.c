/*
 * Fuzzes the reader of Cube files, and the analysis and export of what it accepts. Changes rarely
 * keep a tar archive sound, so an input with marks is packed first: names and members, in turn.
 */
#include <stdlib.h>

#include "analyzer/cube/container.h"
#include "analyzer/explain/explain.h"
#include "analyzer/pipeline/pipeline.h"
#include "analyzer/present/cubex.h"
#include "analyzer/read/cube_profile.h"

#define MARK "NEXT PART"

/* Moves `at` past the part and its mark. */
static GBytes *next_part(const uint8_t **at, const uint8_t *end)
{
    const uint8_t *mark = memmem(*at, end - *at, MARK, strlen(MARK));
    GBytes *part = g_bytes_new_static(*at, (mark ? mark : end) - *at);
    *at = mark ? mark + strlen(MARK) : end;
    return part;
}

static GBytes *pack(const uint8_t *bytes, const uint8_t *end)
{
    char *packed;
    size_t size;
    FILE *out = open_memstream(&packed, &size);
    if (!libarchive_load(NULL))
        abort();
    struct archive *writer = container_create(out);
    while (bytes < end) {
        g_autoptr(GBytes) title = next_part(&bytes, end);
        g_autoptr(GBytes) member = next_part(&bytes, end);
        g_autofree char *name = g_strndup(g_bytes_get_data(title, NULL), g_bytes_get_size(title));
        container_add(writer, name && *name ? name : "-", g_bytes_get_size(member));
        container_write(writer, g_bytes_get_data(member, NULL), g_bytes_get_size(member));
    }
    container_finish(writer);
    fclose(out);
    return g_bytes_new_with_free_func(packed, size, free, packed);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    store_init(1 << 20);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_autoptr(GBytes) file = memmem(bytes, size, MARK, strlen(MARK))
                                 ? pack(bytes, bytes + size)
                                 : g_bytes_new_static(bytes, size);
    g_autoptr(Experiment) experiment = experiment_create();
    g_autoptr(GError) error = NULL;
    if (!cube_profile_read(file, experiment->run, &error)) {
        g_assert_nonnull(error);
        return 0;
    }
    g_autoptr(Analysis) analysis =
        analyse(experiment, pass_table, &(struct analysis_request){.window = WHOLE_RUN}, NULL);
    g_assert_nonnull(analysis);
    explanation_destroy(explain(analysis));
    FILE *out = fopen("/dev/null", "we");
    cubex_write(out, analysis);
    fclose(out);
    return 0;
}
