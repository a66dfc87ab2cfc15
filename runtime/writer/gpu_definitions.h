/* The OTF2 definitions of the GPUs' streams. A trace in which no rank used a GPU has none. */
#pragma once

#include "runtime/writer/definitions.h"
#include "runtime/writer/outline.h"

/* After definitions_start: the attributes, and each rank's devices, locations and window. */
void gpu_define_all(OTF2_GlobalDefWriter *writer, struct definitions *definitions,
                    const struct outline *outline);
