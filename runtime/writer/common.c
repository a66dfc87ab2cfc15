#include "runtime/writer/common.h"

#include <errno.h>
#include <otf2/otf2.h>
#include <sys/resource.h>

#include "runtime/writer/shortage.h"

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

static OTF2_ErrorCode keep_error(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    if (code > OTF2_SUCCESS && !otf2_error)
        otf2_error = g_strdup(code == OTF2_ERROR_EFBIG ? cause_text(EFBIG)
                                                       : OTF2_Error_GetDescription(code));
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
