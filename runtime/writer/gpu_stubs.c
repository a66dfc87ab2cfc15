#include "runtime/writer/gpu_stubs.h"

#include <libiberty/demangle.h>

#include "runtime/writer/symbols.h"

void gpu_stubs_note_kernels(GHashTable *kernels, const struct summary *summary)
{
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION])
        /* A plain name may be that of any host function, if the kernel comes from a file. */
        if (region->kind == REGION_GPU_KERNEL && g_str_has_prefix(region->text, "_Z"))
            g_hash_table_add(kernels, g_strdup(region->text));
}

/* The headers' functions are static, and the debug information may have their plain names. */
static bool is_from_headers(const char *linkage)
{
    static const char *const starts[] = {"cudaLaunch",    "cudaMalloc", "cudaMemcpy",
                                         "cudaHostAlloc", "__cuda",     "libcudart_static_"};
    if (g_str_has_prefix(linkage, "_Z"))
        linkage += strspn(linkage, "_ZL") + strspn(linkage + strspn(linkage, "_ZL"), "0123456789");
    for (size_t index = 0; index < G_N_ELEMENTS(starts); index++)
        if (g_str_has_prefix(linkage, starts[index]))
            return true;
    return false;
}

bool gpu_is_stub(GHashTable *kernels, const char *linkage)
{
    return strstr(linkage, "__device_stub_") || is_from_headers(linkage) ||
           g_hash_table_contains(kernels, linkage);
}

void gpu_stubs_trim(GHashTable *kernels, GArray *frames)
{
    while (
        frames->len > 1 &&
        gpu_is_stub(kernels,
                    g_array_index(frames, struct source_frame, frames->len - 1).function.linkage))
        g_array_set_size(frames, frames->len - 1);
}

void gpu_stubs_mark(GHashTable *kernels, struct summary *summary)
{
    if (!summary->records[RECORD_GPU]->len)
        return;
    FOR_EACH (struct region_record, region, summary->records[RECORD_REGION]) {
        const struct name_record *name = summary_get(summary, RECORD_NAME, region->id);
        bool is_code = region->kind == REGION_FUNCTION || region->kind == REGION_CALLER ||
                       region->kind == REGION_CALL_SITE;
        if (is_code && name && gpu_is_stub(kernels, next_string(name->text)))
            region->flags |= REGION_PLUMBING;
    }
}

char *gpu_kernel_name(const char *linkage)
{
    char *name = cplus_demangle_v3(linkage, DMGL_PARAMS | DMGL_ANSI);
    return name ? name : g_strdup(linkage);
}
