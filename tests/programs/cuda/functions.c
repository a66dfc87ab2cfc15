/* For each of CUPTI's names of a function, prints what the runtime makes of it. */
#include <stdio.h>

#include "runtime/gpu/cuda_functions.h"
#include "runtime/gpu/cuda_libraries.h"

struct cuda_libraries cuda;

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        struct cuda_function function = {0};
        printf("%s", cuda_function_init(&function, argv[index]) ? function.common.name : "-");
        printf("%s", function.common.role == GPU_ROLE_LAUNCH ? " launches" : "");
        for (int kind = 0; kind < ARGUMENT_KINDS; kind++)
            if (function.places[kind])
                printf(" %c%d", "searbpnl"[kind], function.places[kind] - 1);
        printf("\n");
    }
    return 0;
}
