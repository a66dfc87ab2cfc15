#include "runtime/gpu/cuda_libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/dynamic.h"
#include "runtime/core/interpose.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/gpu/vendor.h"

/* CUPTI must not be of a later major version than the driver. */
enum { OLDEST_MAJOR = 12, ASSUMED_MAJOR = 13 };

struct cuda_libraries cuda;

/* glibc's handles are the objects themselves. */
static const struct link_map *load(const char *path, int flags)
{
    const struct link_map *object = dlopen(path, RTLD_LAZY | flags);
    /* The program must not take this error for its own. */
    if (!object)
        LIBC(dlerror)();
    return object;
}

static int driver_major(void)
{
    int version = 0;
    bool is_known = cuda.cuDriverGetVersion && cuda.cuDriverGetVersion(&version) == 0;
    return is_known ? version / 1000 : ASSUMED_MAJOR;
}

/* The folder ends in a slash; or it is empty, for the loader's own search. */
static const struct link_map *load_from(const char *root, int root_length, const char *folder)
{
    char path[PATH_MAX];
    for (int major = driver_major(); major >= OLDEST_MAJOR; major--) {
        snprintf(path, sizeof path, "%.*s%slibcupti.so.%d", root_length, root, folder, major);
        const struct link_map *cupti = load(path, 0);
        if (cupti)
            return cupti;
    }
    snprintf(path, sizeof path, "%.*s%slibcupti.so", root_length, root, folder);
    return load(path, 0);
}

/* In a toolkit, and in NVIDIA's packages for Python. */
static const struct link_map *load_beside_runtime(void)
{
    static const char *const folders[] = {
        "/", "/../extras/CUPTI/lib64/", "/../../../extras/CUPTI/lib64/", "/../../cuda_cupti/lib/"};
    const char *runtime = module_loaded("libcudart");
    const char *slash = runtime ? strrchr(runtime, '/') : NULL;
    const struct link_map *cupti = NULL;
    for (size_t index = 0; slash && !cupti && index < LENGTH(folders); index++)
        cupti = load_from(runtime, (int)(slash - runtime), folders[index]);
    return cupti;
}

static const struct link_map *load_from_toolkit(const char *root)
{
    static const char *const folders[] = {"/lib64/", "/extras/CUPTI/lib64/", "/lib/"};
    const struct link_map *cupti = NULL;
    for (size_t index = 0; root && *root && !cupti && index < LENGTH(folders); index++)
        cupti = load_from(root, (int)strlen(root), folders[index]);
    return cupti;
}

static const struct link_map *find_cupti(void)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"};
    const char *loaded = module_loaded("libcupti");
    const struct link_map *cupti = loaded ? load(loaded, RTLD_NOLOAD) : load_beside_runtime();
    cupti = cupti ? cupti : load_from("", 0, "");
    for (size_t index = 0; !cupti && index < LENGTH(variables); index++)
        cupti = load_from_toolkit(getenv(variables[index]));
    return cupti ? cupti : load_from_toolkit("/usr/local/cuda");
}

/* The libraries are never closed, so they outlast the program's own dlclose. */
bool cuda_libraries_load(void)
{
    const struct link_map *driver = load(CUDA_DRIVER_NAME ".1", RTLD_NOLOAD);
#define X(name, parameters) cuda.name = driver ? dynamic_symbol(driver, #name) : NULL;
    CUDA_DRIVER_FUNCTIONS(X)
#undef X
    const char *given = process.settings.cupti;
    const struct link_map *cupti = *given ? load(given, 0) : find_cupti();
    if (!cupti) {
        if (*given)
            gpu_note_problem(GPU_NO_LIBRARY, "cannot load WAITLINE_CUPTI=%.200s", given);
        else
            gpu_note_problem(GPU_NO_LIBRARY,
                             "found no libcupti.so, which is part of the CUDA toolkit; name it in "
                             "WAITLINE_CUPTI, or set WAITLINE_GPU=off");
        return false;
    }
    const char *missing = NULL;
#define X(name, parameters)                   \
    cuda.name = dynamic_symbol(cupti, #name); \
    missing = cuda.name ? missing : #name;
    CUPTI_FUNCTIONS(X)
#undef X
    if (missing)
        gpu_note_problem(GPU_NO_LIBRARY, "%.140s lacks %s; name a newer CUPTI in WAITLINE_CUPTI",
                         cupti->l_name, missing);
    return !missing;
}
