/* Having a rank's part of the experiment written. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "runtime/attendant/tasks.h"
#include "runtime/format/layout.h"

static _Noreturn void become_writer(char *const *plan, int identity, int answer)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Copies first: either descriptor may be 0 or 1 already. */
    identity = fcntl(identity, F_DUPFD_CLOEXEC, MONITOR_DESCRIPTORS);
    answer = fcntl(answer, F_DUPFD_CLOEXEC, MONITOR_DESCRIPTORS);
    dup2(identity, STDIN_FILENO);
    dup2(answer, STDOUT_FILENO);
    /* What the loader says of a writer that it cannot load is a reason too. */
    dup2(answer, STDERR_FILENO);
    char *variable = plan[PLAN_WRITER_ENVIRONMENT];
    execle(plan[PLAN_WRITER], plan[PLAN_WRITER], "write", plan[PLAN_EXPERIMENT], plan[PLAN_RANK],
           NULL, (char *[]){*variable ? variable : NULL, NULL});
    dprintf(STDOUT_FILENO, "cannot run %s: %s", plan[PLAN_WRITER], strerror(errno));
    _exit(1);
}

bool run_writer(char *const *plan, int identity, char *reason, int capacity)
{
    int answer[2];
    pid_t writer = pipe2(answer, O_CLOEXEC) == 0 ? fork() : -1;
    if (writer == 0)
        become_writer(plan, identity, answer[1]);
    if (writer < 0) {
        snprintf(reason, capacity, "cannot start the writer: %s", strerror(errno));
        return false;
    }
    close(answer[1]);
    *reason = '\0';
    char text[PIPE_BUF];
    for (ssize_t count; (count = read(answer[0], text, sizeof text)) > 0;)
        if (!*reason)
            snprintf(reason, capacity, "%.*s", (int)count - (text[count - 1] == '\n'), text);
    close(answer[0]);
    int status = 1;
    waitpid(writer, &status, 0);
    if (WIFSIGNALED(status))
        snprintf(reason, capacity, "the writer was ended (%s)", strsignal(WTERMSIG(status)));
    return status == 0;
}

/*
 * The rank's lock went with the program, so meanwhile another rank may have written this one, or
 * another job taken the directory. Returns a descriptor that holds the lock again, or -1.
 */
static int rejoin(char *const *plan)
{
    char path[PATH_MAX + sizeof IDENTITY_FILE];
    snprintf(path, sizeof path, "%s/" IDENTITY_FILE, plan[PLAN_EXPERIMENT]);
    int identity = open(path, O_RDONLY | O_CLOEXEC);
    char text[64] = "";
    lock_byte(identity, F_OFD_SETLK, F_RDLCK, LOCK_FIRST_RANK + strtol(plan[PLAN_RANK], NULL, 10));
    if (read(identity, text, sizeof text - 1) <= 0 || !strstr(text, plan[PLAN_JOB]))
        return -1;
    lock_byte(identity, F_OFD_SETLKW, F_RDLCK, LOCK_FINISHING);
    lock_byte(identity, F_OFD_SETLK, F_UNLCK, LOCK_FINISHING);
    return identity;
}

/* The monitor may be writing a window that has closed. */
static void await_monitor(char *const *plan)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/" RAW_DIRECTORY "/%s." STATE_SUFFIX, plan[PLAN_EXPERIMENT],
             plan[PLAN_RANK]);
    int state = open(path, O_RDONLY | O_CLOEXEC);
    flock(state, LOCK_SH);
    close(state);
}

void finish_rank_part(char *const *plan)
{
    char reason[512] = "it was moved or removed";
    int identity = rejoin(plan);
    await_monitor(plan);
    if (identity >= 0 && run_writer(plan, identity, reason, sizeof reason))
        return;
    const char *marker = plan[PLAN_NOTICE];
    if (strcmp(marker, NO_NOTICE) != 0 && (!*marker || mkdir(marker, 0700) == 0 || errno != EEXIST))
        dprintf(STDERR_FILENO,
                "waitline: could not finish %s: %s. Its buffers are kept, and `waitline analyze` "
                "will finish it\n",
                plan[PLAN_EXPERIMENT], reason);
}
