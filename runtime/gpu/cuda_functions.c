#include "runtime/gpu/cuda_functions.h"

#include <string.h>

#include "runtime/gpu/cuda_libraries.h"

/* By how the name starts after `cuda` or `cu`. The first that fits counts. */
static const struct family {
    const char *start;
    enum gpu_role role;
    bool ends_context;
} families[] = {
    {"LaunchHostFunc", GPU_ROLE_PLAIN},
    {"Launch", GPU_ROLE_LAUNCH},
    {"GraphLaunch", GPU_ROLE_LAUNCH},
    {"Memcpy", GPU_ROLE_LAUNCH},
    {"Memset", GPU_ROLE_LAUNCH},
    {"MemPrefetch", GPU_ROLE_PLAIN},
    {"EventRecord", GPU_ROLE_ORDER},
    {"EventSynchronize", GPU_ROLE_ORDER},
    {"StreamSynchronize", GPU_ROLE_ORDER},
    {"StreamWaitEvent", GPU_ROLE_ORDER},
    {"DeviceSynchronize", GPU_ROLE_PLAIN},
    {"ThreadSynchronize", GPU_ROLE_PLAIN},
    {"CtxSynchronize", GPU_ROLE_PLAIN},
    {"EventQuery", GPU_ROLE_QUERY},
    {"StreamQuery", GPU_ROLE_QUERY},
    {"StreamBeginCapture", GPU_ROLE_BEGIN_CAPTURE},
    {"StreamEndCapture", GPU_ROLE_END_CAPTURE},
    {"GraphInstantiate", GPU_ROLE_PLAIN},
    {"Malloc", GPU_ROLE_ALLOCATE},
    {"MemAlloc", GPU_ROLE_ALLOCATE},
    {"MemCreate", GPU_ROLE_ALLOCATE},
    {"Free", GPU_ROLE_FREE},
    {"MemFree", GPU_ROLE_FREE},
    {"MemRelease", GPU_ROLE_FREE},
    {"HostAlloc", GPU_ROLE_PLAIN},
    {"HostRegister", GPU_ROLE_PLAIN},
    {"HostUnregister", GPU_ROLE_PLAIN},
    {"MemHostAlloc", GPU_ROLE_PLAIN},
    {"MemHostRegister", GPU_ROLE_PLAIN},
    {"MemHostUnregister", GPU_ROLE_PLAIN},
    {"DeviceReset", GPU_ROLE_PLAIN, true},
    {"DevicePrimaryCtxReset", GPU_ROLE_PLAIN, true},
    {"CtxDestroy", GPU_ROLE_PLAIN, true},
};

static const struct argument {
    const char *function;
    enum cuda_argument kind;
    uint8_t place;
} arguments[] = {
#define X(function, what, member, place) {#function, ARGUMENT_##what, place},
    CUDA_ARGUMENTS(X)
#undef X
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The runtime's variant for per-thread streams has a version of its own, and the same arguments. */
static bool is_meant(const struct cuda_function *function, const char *symbol, const char *listed)
{
    size_t length = strlen(function->common.name);
    if (strcspn(listed, "_") != length || strncmp(symbol, listed, length) != 0)
        return false;
    if (!function->has_threads_stream)
        return strcmp(symbol, listed) == 0;
    return function->common.may_be_linked_in ||
           (starts_with(symbol, listed) && starts_with(symbol + strlen(listed), "_pt"));
}

bool cuda_function_init(struct cuda_function *function, const char *symbol)
{
    symbol += strspn(symbol, "_");
    size_t length = strcspn(symbol, "_");
    bool is_runtimes = starts_with(symbol, "cuda");
    if (!starts_with(symbol, "cu") || length >= sizeof function->common.name)
        return false;
    const char *stem = symbol + strlen(is_runtimes ? "cuda" : "cu");
    const struct family *family = families;
    while (family < families + LENGTH(families) && !starts_with(stem, family->start))
        family++;
    if (family == families + LENGTH(families))
        return false;
    *function = (struct cuda_function){
        .common = {.role = family->role,
                   .marks_event = starts_with(stem, "EventRecord"),
                   .may_be_linked_in = is_runtimes},
        .has_threads_stream = strstr(symbol, "_ptsz") || strstr(symbol, "_ptds"),
        .ends_context = family->ends_context,
    };
    memcpy(function->common.name, symbol, length);
    for (size_t index = 0; index < LENGTH(arguments); index++)
        if (is_meant(function, symbol, arguments[index].function))
            function->places[arguments[index].kind] = arguments[index].place + 1;
    return true;
}

static uintptr_t argument(const struct cuda_function *function, const struct cupti_call *call,
                          enum cuda_argument kind, uintptr_t otherwise)
{
    return function->places[kind] ? call->arguments[function->places[kind] - 1] : otherwise;
}

static uintptr_t pointed_to(const struct cuda_function *function, const struct cupti_call *call,
                            enum cuda_argument kind, uintptr_t otherwise)
{
    const uintptr_t *word = (const uintptr_t *)argument(function, call, kind, 0);
    return word ? *word : otherwise;
}

static void read_stream(const struct cuda_function *function, const struct cupti_call *call,
                        struct gpu_outcome *outcome)
{
    static THREAD_LOCAL char own_stream;
    uintptr_t handle = argument(function, call, ARGUMENT_STREAM, 0);
    bool is_threads = handle ? handle == CUDA_THREADS_STREAM : function->has_threads_stream;
    outcome->stream = is_threads ? (uintptr_t)&own_stream : handle ? handle : CUDA_LEGACY_STREAM;
    enum gpu_role role = function->common.role;
    /* Only a handle that CUDA has accepted is passed on. It need not be of the current context. */
    if (outcome->has_succeeded && (role == GPU_ROLE_ORDER || role == GPU_ROLE_QUERY))
        outcome->has_stream_number =
            cuda.cuptiGetStreamIdEx(call->context, handle, is_threads, &outcome->stream_number) ==
                CUPTI_OK ||
            (handle > CUDA_THREADS_STREAM &&
             cuda.cuptiGetStreamIdEx(NULL, handle, false, &outcome->stream_number) == CUPTI_OK);
}

struct gpu_outcome cuda_function_outcome(const struct cuda_function *function,
                                         const struct cupti_call *call)
{
    struct gpu_outcome outcome = {.has_succeeded = call->result && *call->result == 0,
                                  .context = call->context_number,
                                  .owner = (uintptr_t)call->context};
    if (function->common.role == GPU_ROLE_LAUNCH || !call->arguments)
        return outcome;
    if (function->places[ARGUMENT_STREAM])
        read_stream(function, call, &outcome);
    outcome.event = argument(function, call, ARGUMENT_EVENT, 0);
    if (!outcome.has_succeeded)
        return outcome;
    outcome.address =
        pointed_to(function, call, ARGUMENT_RESULT, argument(function, call, ARGUMENT_ADDRESS, 0));
    outcome.bytes =
        pointed_to(function, call, ARGUMENT_PITCH, argument(function, call, ARGUMENT_BYTES, 0)) *
        argument(function, call, ARGUMENT_ROWS, 1) * argument(function, call, ARGUMENT_LAYERS, 1);
    return outcome;
}
