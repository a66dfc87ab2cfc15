/* The device memory that the program holds, and the most that it has held. */
#pragma once

#include <stdint.h>

/* Both are for the shelter. */
void gpu_allocation_add(uintptr_t address, uint64_t bytes, uintptr_t owner);

/* Returns its bytes, or 0 if it is not known. */
uint64_t gpu_allocation_remove(uintptr_t address);
