#include "analyzer/cube/libarchive.h"

#include <dlfcn.h>

struct libarchive libarchive;

bool libarchive_load(GError **error)
{
#ifdef LIBARCHIVE_STATIC
#define X(name) libarchive.name = archive_##name;
#else
    void *library = dlopen("libarchive.so.13", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(error, "Cube files need libarchive: %s", dlerror());
#define X(name) libarchive.name = dlsym(library, "archive_" #name);
#endif
    ARCHIVE_FUNCTIONS(X)
#undef X
    return true;
}
