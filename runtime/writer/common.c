#include "runtime/writer/common.h"

#include <errno.h>
#include <ftw.h>
#include <otf2/otf2.h>
#include <stdio.h>

static __thread char *otf2_error;

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error && !*error)
        *error = g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_system(GError **error, const char *verb, const char *path)
{
    return fail(error, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static OTF2_ErrorCode keep_error(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    if (code > OTF2_SUCCESS && !otf2_error)
        otf2_error = g_strdup(OTF2_Error_GetDescription(code));
    return code;
}

void otf2_errors_capture(void)
{
    OTF2_Error_RegisterCallback(keep_error, NULL);
}

char *otf2_error_take(void)
{
    return g_steal_pointer(&otf2_error);
}
