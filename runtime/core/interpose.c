#include "runtime/core/interpose.h"

#include <dlfcn.h>
#include <link.h>

static bool is_ours(void *function)
{
    Dl_info found;
    Dl_info own;
    return dladdr(function, &found) && dladdr((void *)is_ours, &own) &&
           found.dli_fbase == own.dli_fbase;
}

/* Python, for one, loads MPI and OpenMP with RTLD_LOCAL, out of RTLD_NEXT's sight. */
static void *search_every_library(const char *name)
{
    int (*close_library)(void *) = dlsym(RTLD_NEXT, "dlclose");
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
        void *library = *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!library)
            continue;
        void *function = dlsym(library, name);
        /* The handle stays open, so that the function stays valid. */
        if (function && !is_ours(function))
            return function;
        if (close_library)
            close_library(library);
    }
    return NULL;
}

void *interpose_next(const char *name)
{
    int kept_errno = errno;
    void *function = dlsym(RTLD_NEXT, name);
    if (!function) {
        function = search_every_library(name);
        dlerror();
    }
    errno = kept_errno;
    return function;
}
