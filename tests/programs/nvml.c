/*
 * A stand-in for libnvidia-ml.so.1. The file LIBRARY.gpus has a line "UUID WATTS" for each GPU; one
 * of 0 W is older than Volta. The UUIDs "hang" and "crash" make its start do that. Each start adds
 * its process's id and name to LIBRARY.log. Built with -include nvml.h and -DHAS_HEADER, it is held
 * to NVIDIA's declarations.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef HAS_HEADER
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef enum {
    NVML_SUCCESS = 0,
    NVML_ERROR_INVALID_ARGUMENT = 2,
    NVML_ERROR_NOT_SUPPORTED = 3,
    NVML_ERROR_DRIVER_NOT_LOADED = 9,
} nvmlReturn_t;
#endif

enum { MOST_GPUS = 8, UPDATE_MS = 20 };

static struct nvmlDevice_st {
    char uuid[64];
    unsigned long watts;
} gpus[MOST_GPUS];
static unsigned gpu_count;

static FILE *open_beside(const char *suffix, const char *mode)
{
    Dl_info self;
    char path[4096];
    dladdr(gpus, &self);
    snprintf(path, sizeof path, "%s.%s", self.dli_fname, suffix);
    return fopen(path, mode);
}

nvmlReturn_t nvmlInit_v2(void)
{
    FILE *log = open_beside("log", "a");
    if (log) {
        fprintf(log, "%d %s\n", getpid(), program_invocation_short_name);
        fclose(log);
    }
    FILE *list = open_beside("gpus", "r");
    if (!list)
        return NVML_ERROR_DRIVER_NOT_LOADED;
    char watts[16];
    while (gpu_count < MOST_GPUS && fscanf(list, "%63s %15s", gpus[gpu_count].uuid, watts) == 2)
        gpus[gpu_count++].watts = strtoul(watts, NULL, 10);
    fclose(list);
    fputs("a library may well write here\n", stderr);
    if (strcmp(gpus->uuid, "crash") == 0)
        raise(SIGKILL);
    if (strcmp(gpus->uuid, "hang") == 0)
        sleep(100);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *deviceCount)
{
    *deviceCount = gpu_count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device)
{
    if (index >= gpu_count)
        return NVML_ERROR_INVALID_ARGUMENT;
    *device = &gpus[index];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length)
{
    snprintf(uuid, length, "%s", device->uuid);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    unsigned long long milliseconds = now.tv_sec * 1000ull + now.tv_nsec / 1000000;
    *energy = device->watts * (milliseconds - milliseconds % UPDATE_MS);
    return device->watts ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}
