/* A user's own tool for Kokkos. */
#include <stdio.h>

void kokkosp_finalize_library(void)
{
    puts("own tool");
}
