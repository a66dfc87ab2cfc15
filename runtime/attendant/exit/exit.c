/*
 * waitline-exit STATUS PLAN...: what a rank becomes at its end, if it still has other threads. It
 * runs the attendant, and ends with the status. It is static and needs no libc, so that nothing
 * which the program has used up or forbidden can keep it from loading, and change that status.
 */
#include <signal.h>
#include <sys/prctl.h>

#include "runtime/system/sys.h"

/* From the processor's start.S, with the stack as the kernel has made it. */
void exit_main(const long *stack)
{
    char *const *words = (char *const *)(stack + 1);
    long status = 0;
    for (const char *digit = stack[0] > 2 ? words[1] : "2"; *digit; digit++)
        status = 10 * status + *digit - '0';
    /* The attendant closes the rest, but needs a few to be loaded. */
    sys_close(STDIN_FILENO);
    sys_close(STDOUT_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 16; descriptor++)
        sys_close(descriptor);
    sys_set_default_action(SIGCHLD);
    long child = stack[0] > 2 ? SYS(clone, SIGCHLD) : -1;
    if (child == 0) {
        SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
        SYS(execve, words[2], words + 2, words + stack[0]);
        SYS(exit_group, 1);
    }
    int outcome = 1;
    if (child > 0)
        SYS(wait4, child, &outcome);
    static const char failure[] =
        "waitline: could not finish the experiment. Its buffers are kept, "
        "and `waitline analyze` will finish it\n";
    if (outcome)
        SYS(write, STDERR_FILENO, failure, sizeof failure - 1);
    SYS(exit_group, status);
}
