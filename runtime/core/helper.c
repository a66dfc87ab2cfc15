#include "runtime/core/helper.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runtime/core/memory.h"
#include "runtime/core/process.h"
#include "runtime/core/sys.h"
#include "runtime/format/layout.h"

enum { STACK_BYTES = 64 << 10, NOT_RUN = 255 };

static char path[PATH_MAX + sizeof WRITER_FROM_LIBRARY];
static char library_path[PATH_MAX];

struct job {
    const char **arguments;
    int input;
    int output;
    char *stack;
};

/* The kernel's layout, for a handler that is SIG_DFL. */
static const uint64_t default_action[4];

void helper_init(void)
{
    Dl_info library;
    if (dladdr(path, &library) && realpath(library.dli_fname, path))
        memcpy(strrchr(path, '/') + 1, WRITER_FROM_LIBRARY, sizeof WRITER_FROM_LIBRARY);
    /* Of the program's environment the helper gets only what finds its own libraries. */
    const char *search = getenv("LD_LIBRARY_PATH");
    if (search && strlen(search) < sizeof library_path - sizeof "LD_LIBRARY_PATH=")
        snprintf(library_path, sizeof library_path, "LD_LIBRARY_PATH=%s", search);
}

const char *helper_path(void)
{
    return path;
}

static int become_helper(void *argument)
{
    const struct job *job = argument;
    SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
    /* Copies first: either descriptor may be 0 or 1 already. */
    long input = SYS(fcntl, job->input, F_DUPFD_CLOEXEC, 3);
    long output = SYS(fcntl, job->output, F_DUPFD_CLOEXEC, 3);
    SYS(dup2, input, STDIN_FILENO);
    SYS(dup2, output, STDOUT_FILENO);
    const char *environment[] = {*library_path ? library_path : NULL, NULL};
    SYS(execve, path, job->arguments, environment);
    return NOT_RUN;
}

static int wait_for(int child, int options)
{
    int status;
    if (child < 0 || SYS(wait4, child, &status, options, NULL) != child || !WIFEXITED(status))
        return NOT_RUN;
    return WEXITSTATUS(status);
}

/* A process that has called execve always signals its parent, so this one stands between. */
static int stand_between(void *argument)
{
    struct job *job = argument;
    SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
    SYS(rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    /* The program may have used up its descriptors. */
    for (int descriptor = 3; descriptor < 16; descriptor++)
        if (descriptor != job->input && descriptor != job->output)
            sys_close(descriptor);
    return wait_for(
        clone(become_helper, job->stack + STACK_BYTES / 2, CLONE_VM | CLONE_VFORK | SIGCHLD, job),
        0);
}

int helper_run(const char **arguments, int input, int output)
{
    arguments[0] = path;
    struct job job = {arguments, input, output, pages_create(STACK_BYTES)};
    if (!job.stack)
        return -1;
    /* The children share this memory, so none of the program's handlers may run in them. */
    uint64_t all = UINT64_MAX;
    uint64_t before;
    SYS(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    int kept_errno = errno;
    int status = wait_for(
        clone(stand_between, job.stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, &job), (int)__WCLONE);
    errno = kept_errno;
    SYS(rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
    pages_destroy(job.stack, STACK_BYTES);
    return status == NOT_RUN ? -1 : status;
}
