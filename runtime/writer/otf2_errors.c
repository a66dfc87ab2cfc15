#include "runtime/writer/otf2_errors.h"

#include <errno.h>
#include <otf2/otf2.h>

#include "runtime/support/errors.h"

static __thread char *otf2_error;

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
