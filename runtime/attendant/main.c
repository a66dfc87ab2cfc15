/* The attendant. It starts with signals blocked, and leaves them so: it must outlast the job's. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/attendant/gpu_meter.h"
#include "runtime/attendant/tasks.h"

int main(int argc, char **argv)
{
    if (argc != PLAN_WORDS) {
        fputs("waitline-attendant is started by Waitline's runtime; see `waitline --help`\n",
              stderr);
        return 2;
    }
    if (strcmp(argv[PLAN_TASK], WATCH_ARGUMENT) == 0) {
        closefrom(MONITOR_DESCRIPTORS);
        watch_rank(argv);
        return 0;
    }
    if (strcmp(argv[PLAN_TASK], GPU_METER_ARGUMENT) == 0) {
        closefrom(GPU_METER_SOCKET + 1);
        gpu_meter_serve();
        return 0;
    }
    closefrom(STDERR_FILENO + 1);
    finish_rank_part(argv);
    return 0;
}
