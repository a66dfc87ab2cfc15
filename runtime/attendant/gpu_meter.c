#include "runtime/attendant/gpu_meter.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>

#include "runtime/system/clock.h"

/* These and the functions are as in NVIDIA's nvml.h. */
enum { NVML_SUCCESS = 0, NVML_ERROR_NOT_SUPPORTED = 3, NVML_ERROR_NO_PERMISSION = 4 };

struct nvml {
    int (*init)(void);
    int (*get_count)(unsigned *count);
    int (*get_handle)(unsigned index, void **device);
    int (*get_uuid)(void *device, char *uuid, unsigned capacity);
    int (*get_energy)(void *device, unsigned long long *millijoules);
    void *devices[MOST_GPUS];
};

static uint32_t fault_of(int result)
{
    return result == NVML_SUCCESS               ? 0
           : result == NVML_ERROR_NOT_SUPPORTED ? ENERGY_UNSUPPORTED
           : result == NVML_ERROR_NO_PERMISSION ? ENERGY_DENIED
                                                : ENERGY_UNREADABLE;
}

/* Returns a fault, or 0. */
static uint32_t load(struct nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!library)
        return ENERGY_NO_LIBRARY;
    nvml->init = dlsym(library, "nvmlInit_v2");
    nvml->get_count = dlsym(library, "nvmlDeviceGetCount_v2");
    nvml->get_handle = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
    nvml->get_uuid = dlsym(library, "nvmlDeviceGetUUID");
    nvml->get_energy = dlsym(library, "nvmlDeviceGetTotalEnergyConsumption");
    if (!nvml->init || !nvml->get_count || !nvml->get_handle || !nvml->get_uuid ||
        !nvml->get_energy)
        return ENERGY_UNSUPPORTED;
    return fault_of(nvml->init());
}

static void list_gpus(struct nvml *nvml, struct gpu_answer *answer)
{
    unsigned count = 0;
    answer->faults = load(nvml);
    if (answer->faults || (answer->faults = fault_of(nvml->get_count(&count))))
        return;
    for (unsigned index = 0; index < count && answer->count < MOST_GPUS; index++) {
        void **device = &nvml->devices[answer->count];
        int result = nvml->get_handle(index, device);
        if (result == NVML_SUCCESS)
            result = nvml->get_uuid(*device, answer->gpus[answer->count].uuid, ENERGY_NAME_BYTES);
        answer->faults |= fault_of(result);
        answer->count += result == NVML_SUCCESS;
    }
}

void gpu_meter_serve(void)
{
    /* It need not share the core to which the rank is bound. */
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    struct nvml nvml = {0};
    struct gpu_answer answer = {0};
    list_gpus(&nvml, &answer);
    while (recv(GPU_METER_SOCKET, &clock_is_counter, sizeof clock_is_counter, 0) > 0) {
        for (uint32_t index = 0; index < answer.count; index++) {
            struct gpu_reading *gpu = &answer.gpus[index];
            unsigned long long millijoules = 0;
            gpu->faults = fault_of(nvml.get_energy(nvml.devices[index], &millijoules));
            gpu->millijoules = millijoules;
            gpu->time = clock_read_all();
        }
        send(GPU_METER_SOCKET, &answer, sizeof answer, MSG_NOSIGNAL);
    }
}
