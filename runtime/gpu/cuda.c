#include "runtime/gpu/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/dynamic.h"
#include "runtime/core/interpose.h"
#include "runtime/core/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/gpu/cuda_functions.h"
#include "runtime/gpu/cuda_libraries.h"
#include "runtime/gpu/cupti_records.h"
#include "runtime/gpu/session.h"
#include "runtime/support/quantities.h"

enum { MOST_CALLBACKS = 2048, MOST_FUNCTIONS = 1024, MOST_NODE_GPUS = 64 };

struct functions {
    struct cuda_function *by_id[CUPTI_RUNTIME - CUPTI_DRIVER + 1][MOST_CALLBACKS];
    size_t count;
    struct cuda_function all[MOST_FUNCTIONS];
};

static struct functions *functions;
static void *subscriber;

static void on_callback(void *unused, uint32_t domain, uint32_t id, const void *details)
{
    if (domain == CUPTI_RESOURCE && id == CUPTI_CONTEXT_ENDS)
        gpu_owner_end((uintptr_t)((const struct cupti_resource *)details)->context);
    if (domain == CUPTI_STATE && id == CUPTI_GIVES_UP)
        gpu_note_problem(GPU_FAILED, "CUPTI has stopped after an error of its own");
    if ((domain != CUPTI_DRIVER && domain != CUPTI_RUNTIME) || id >= MOST_CALLBACKS)
        return;
    struct cuda_function *function = functions->by_id[domain - CUPTI_DRIVER][id];
    const struct cupti_call *call = details;
    if (!function)
        return;
    if (call->site == CUPTI_AT_ENTRY) {
        gpu_call_begin(&function->common, call->correlation, HERE);
        if (function->ends_context)
            cupti_records_drain(false);
    } else if (gpu_call_is_open(&function->common, call->correlation)) {
        struct gpu_outcome outcome = cuda_function_outcome(function, call);
        gpu_call_end(&outcome, HERE);
    }
}

/* By name, so that the functions of a later CUDA are recorded too. */
static void enable_calls(uint32_t domain)
{
    for (uint32_t id = 1; id < MOST_CALLBACKS && functions->count < MOST_FUNCTIONS; id++) {
        const char *symbol = NULL;
        struct cuda_function *function = &functions->all[functions->count];
        if (cuda.cuptiGetCallbackName(domain, id, &symbol) != CUPTI_OK || !symbol ||
            !cuda_function_init(function, symbol))
            continue;
        functions->count++;
        STORE(functions->by_id[domain - CUPTI_DRIVER][id], function);
        cuda.cuptiEnableCallback(true, subscriber, domain, id);
    }
}

static enum gpu_state note_refusal(int error)
{
    if (error == CUPTI_HELD)
        return gpu_note_problem(GPU_HELD, "another tool holds CUPTI, which serves one at a time");
    const char *text = NULL;
    cuda.cuptiGetResultString(error, &text);
    return gpu_note_problem(GPU_FAILED,
                            "CUPTI gave error %d (%.80s); WAITLINE_CUPTI can name one that suits "
                            "the driver",
                            error, text ? text : "unknown");
}

static enum gpu_state attach(void)
{
    if (!cuda_libraries_load())
        return GPU_NO_LIBRARY;
    if (!(functions = pages_create(sizeof *functions)))
        return gpu_note_problem(GPU_FAILED, "no memory is left");
    /* First, since this alone tells whether the records are another tool's. */
    int error = cuda.cuptiSubscribe(&subscriber, on_callback, NULL);
    if (error)
        return note_refusal(error);
    if ((error = cupti_records_start())) {
        cuda.cuptiUnsubscribe(subscriber);
        return note_refusal(error);
    }
    enable_calls(CUPTI_RUNTIME);
    enable_calls(CUPTI_DRIVER);
    cuda.cuptiEnableCallback(true, subscriber, CUPTI_RESOURCE, CUPTI_CONTEXT_ENDS);
    cuda.cuptiEnableCallback(true, subscriber, CUPTI_STATE, CUPTI_GIVES_UP);
    return GPU_RECORDED;
}

/* The UUID is spelt as nvidia-smi does. */
static void describe(uint32_t ordinal, struct gpu_device *identity)
{
    int device;
    if (!cuda.cuDeviceGet || cuda.cuDeviceGet(&device, (int)ordinal) != 0)
        return;
    if (!cuda.cuDeviceGetName ||
        cuda.cuDeviceGetName(identity->model, sizeof identity->model - 1, device) != 0)
        *identity->model = '\0';
    uint8_t uuid[16];
    if (!cuda.cuDeviceGetUuid_v2 || cuda.cuDeviceGetUuid_v2(uuid, device) != 0)
        return;
    char *text = stpcpy(identity->uuid, "GPU");
    for (size_t index = 0; index < sizeof uuid; index++) {
        bool starts_group = index == 0 || (index >= 4 && index <= 10 && index % 2 == 0);
        text += snprintf(text, sizeof "-ff", "%s%02x", starts_group ? "-" : "", uuid[index]);
    }
}

/* To open a device would wake it. A control group's limits show without that. */
static uint32_t count_node_gpus(void)
{
    uint32_t count = 0;
    const char *granted = getenv("SLURM_GPUS_ON_NODE");
    const char *rest = granted ? whole_number_read(granted, &count) : NULL;
    if (rest && !*rest && count)
        return count;
    count = 0;
    for (int minor = 0; minor < MOST_NODE_GPUS; minor++) {
        char path[32];
        snprintf(path, sizeof path, "/dev/nvidia%d", minor);
        count += SYS(faccessat, AT_FDCWD, path, R_OK | W_OK) == 0;
    }
    return count;
}

static bool lies_in(const struct stack_frame *frame, const char *prefix)
{
    const struct module *module = module_find(frame->address).module;
    return module && strncmp(file_name(module->record->path), prefix, strlen(prefix)) == 0;
}

/* A function of the runtime API itself asks the driver for its report, so it is one frame. */
static size_t count_own_frames(const struct gpu_function *function,
                               const struct stack_frame *frames, size_t count)
{
    size_t index = 0;
    while (index < count &&
           (lies_in(&frames[index], "libcupti") || lies_in(&frames[index], CUDA_DRIVER_NAME)))
        index++;
    index += function->may_be_linked_in;
    while (index < count && lies_in(&frames[index], "libcudart"))
        index++;
    return index;
}

static const struct gpu_vendor nvidia = {
    .name = "CUDA",
    .attach = attach,
    .drain = cupti_records_drain,
    .detach = cupti_records_stop,
    .describe = describe,
    .count_node_gpus = count_node_gpus,
    .count_own_frames = count_own_frames,
};

EXPORT int InitializeInjection(void)
{
    int outer_errno = errno;
    SHELTERED(libc_bind);
    gpu_announce(&nvidia);
    errno = outer_errno;
    return 1;
}

void cuda_check_other_tool(void)
{
    const char *tool = REAL(getenv)(CUDA_VARIABLE);
    if (tool && *tool && !LOAD(gpu.vendor) && gpu_is_wanted() && module_loaded(CUDA_DRIVER_NAME))
        gpu_note_problem(GPU_HELD, CUDA_VARIABLE " names another tool, %.160s", tool);
}
