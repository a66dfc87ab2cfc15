#include "runtime/support/errors.h"

#include <errno.h>
#include <sys/resource.h>

#include "runtime/support/shortage.h"

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (error && !*error)
        *error = g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

const char *cause_text(int cause)
{
    struct rlimit limit;
    if (cause == EFBIG && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return "File too large for the limit of `ulimit -f`";
    return g_strerror(cause);
}

bool fail_system(GError **error, const char *verb, const char *path)
{
    if (errno == ENOMEM)
        shortage_exit();
    return fail(error, "cannot %s %s: %s", verb, path, cause_text(errno));
}
