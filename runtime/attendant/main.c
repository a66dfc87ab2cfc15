/* The attendant. It starts with signals blocked, and leaves them so: it must outlast the job's. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/attendant/tasks.h"

int main(int argc, char **argv)
{
    if (argc != PLAN_WORDS) {
        fputs("waitline-attendant is started by Waitline's runtime; see `waitline --help`\n",
              stderr);
        return 2;
    }
    signal(SIGCHLD, SIG_DFL);
    if (strcmp(argv[PLAN_TASK], WATCH_ARGUMENT) == 0) {
        closefrom(MONITOR_DESCRIPTORS);
        watch_rank(argv);
        return 0;
    }
    /* The program has ended, and so do its pipes, sockets and locks. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    finish_rank_part(argv);
    return (int)strtol(argv[PLAN_TASK], NULL, 10);
}
