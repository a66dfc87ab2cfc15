#include "runtime/writer/gpu_stubs.h"

#include <libiberty/demangle.h>

#include "runtime/writer/symbols.h"

/* In the set, this stands before a kernel's name without its scope, template and parameters. */
#define BARE_MARK " "

static char *bare_key(const char *name)
{
    const char *end = name + strcspn(name, "<");
    const char *colon = memrchr(name, ':', end - name);
    const char *start = colon ? colon + 1 : name;
    return g_strdup_printf(BARE_MARK "%.*s", (int)(end - start), start);
}

void gpu_stubs_note_kernels(GHashTable *kernels, const struct summary *summary)
{
    FOR_EACH (const struct region_record, region, summary->records[RECORD_REGION]) {
        /* One that is not mangled may share its name with any function, if it comes from a file. */
        g_autofree char *name =
            region->kind == REGION_GPU_KERNEL ? cplus_demangle_v3(region->text, 0) : NULL;
        if (name && g_hash_table_add(kernels, gpu_kernel_name(region->text)))
            g_hash_table_add(kernels, bare_key(name));
    }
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

/* The stub may be static where the kernel is not, so their mangled names may differ. */
bool gpu_is_stub(GHashTable *kernels, const char *linkage)
{
    g_autofree char *name = gpu_kernel_name(linkage);
    return strstr(linkage, "__device_stub_") || is_from_headers(linkage) ||
           g_hash_table_contains(kernels, name);
}

/* nvcc makes the stub of a template static, and inlined static functions have no mangled name. */
static bool is_inlined_stub(GHashTable *kernels, const struct source_frame *frame)
{
    g_autofree char *key = bare_key(frame->function.linkage);
    return gpu_is_stub(kernels, frame->function.linkage) || g_hash_table_contains(kernels, key);
}

void gpu_stubs_trim(GHashTable *kernels, GArray *frames)
{
    while (frames->len > 1 &&
           is_inlined_stub(kernels, &g_array_index(frames, struct source_frame, frames->len - 1)))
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
