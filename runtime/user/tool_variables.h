/* The variables by which NVTX and Kokkos find a tool. */
#pragma once

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"
