#include "analyzer/run/classify_gpu.h"

/* OTF2 3.1 has a name for it. */
enum { ROLE_OF_KERNEL = 40 };

enum gpu_role classify_gpu_role(const char *name)
{
    /* The first that fits counts. */
    static const struct {
        const char *pattern;
        enum gpu_role role;
    } rules[] = {
        {"*LaunchHostFunc*", GPU_ROLE_NONE},
        {"*Graph*Node*", GPU_ROLE_NONE},
        {"*Launch*", GPU_LAUNCHES},
        {"*Memset*", GPU_LAUNCHES},
        {"*Memcpy*Async*", GPU_STARTS_COPY},
        {"*Memcpy*", GPU_COPIES},
        {"*EventRecord*", GPU_RECORDS},
        {"*StreamWaitEvent*", GPU_HOLDS_STREAM},
        {"*Synchronize*", GPU_SYNCHRONISES},
        {"*StreamQuery*", GPU_SYNCHRONISES},
        {"*EventQuery*", GPU_SYNCHRONISES},
        {"*Free", GPU_SYNCHRONISES},
        {"*Free_v?", GPU_SYNCHRONISES},
        {"clEnqueue*Kernel", GPU_LAUNCHES},
        {"clEnqueueTask", GPU_LAUNCHES},
        {"clEnqueueRead*", GPU_STARTS_COPY},
        {"clEnqueueWrite*", GPU_STARTS_COPY},
        {"clEnqueueCopy*", GPU_STARTS_COPY},
        {"clFinish", GPU_SYNCHRONISES},
        {"clWaitForEvents", GPU_SYNCHRONISES},
        {"acc_launch_kernel*", GPU_LAUNCHES},
        {"acc_upload*", GPU_STARTS_COPY},
        {"acc_download*", GPU_STARTS_COPY},
        {"acc_wait*", GPU_SYNCHRONISES},
        {"DEVICE SYNCHRONIZE", GPU_SYNCHRONISES},
        {"WAIT FOR COMMAND QUEUE", GPU_SYNCHRONISES},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(rules); index++)
        if (g_pattern_match_simple(rules[index].pattern, name))
            return rules[index].role;
    return GPU_ROLE_NONE;
}

void classify_for_gpus(struct region *model, OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
    bool is_api = paradigm == OTF2_PARADIGM_CUDA || paradigm == OTF2_PARADIGM_HIP ||
                  paradigm == OTF2_PARADIGM_OPENCL;
    if (role == ROLE_OF_KERNEL || (is_api && role <= OTF2_REGION_ROLE_FUNCTION)) {
        model->type = TYPE_USER;
        model->traits = TRAIT_ON_GPU;
        /* Score-P has such as CUDA_KERNEL here. */
        model->file = strchr(model->file, '.') ? model->file : "";
    } else if (is_api || (paradigm == OTF2_PARADIGM_OPENACC && classify_gpu_role(model->name))) {
        model->type = role == OTF2_REGION_ROLE_ARTIFICIAL && !classify_gpu_role(model->name)
                          ? TYPE_TOOL
                          : TYPE_GPU;
    }
}

bool call_has_device_memory(const struct region *call)
{
    return !strstr(call->name, "Host");
}
