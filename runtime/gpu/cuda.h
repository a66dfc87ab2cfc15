/*
 * NVIDIA's GPUs. When a process starts CUDA, the driver loads the library that a variable names,
 * and calls its InitializeInjection. getenv answers with the runtime, which then loads CUPTI.
 */
#pragma once

#define CUDA_VARIABLE "CUDA_INJECTION64_PATH"

/* In the shelter, at exit: tells if that variable has given the GPUs to another tool. */
void cuda_check_other_tool(void);
