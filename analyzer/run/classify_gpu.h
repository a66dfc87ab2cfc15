/* The part of classify.h for the regions of CUDA, HIP, OpenCL and OpenACC. */
#pragma once

#include <otf2/otf2.h>

#include "analyzer/run/regions.h"

/* Completes a model that has its name, if the paradigm is one of these. */
void classify_for_gpus(struct region *model, OTF2_Paradigm paradigm, OTF2_RegionRole role);

/* Of a host's call. */
enum gpu_role classify_gpu_role(const char *name);

/* Whether a call that allocates or frees does so on the device. */
bool call_has_device_memory(const struct region *call);
