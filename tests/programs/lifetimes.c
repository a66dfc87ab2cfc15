/* The ways in which functions, threads and processes begin and end. No MPI is used. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static volatile long sink;
static jmp_buf landing;

KEEP static void leaf(void)
{
    sink++;
}

__attribute__((constructor)) static void before_main(void)
{
    leaf();
}

__attribute__((destructor)) static void after_main(void)
{
    leaf();
}

static inline void inlined_jumper(void (*leave)(void))
{
    leave();
    sink++;
}

KEEP static void deep(void (*leave)(void))
{
    inlined_jumper(leave);
    sink++;
}

KEEP static void jump(void)
{
    longjmp(landing, 1);
}

static void jumps(void)
{
    for (volatile int round = 0; round < 3; round++) {
        if (!setjmp(landing))
            deep(jump);
        if (!setjmp(landing))
            inlined_jumper(jump);
        leaf();
    }
}

KEEP static void quit(void)
{
    exit(0);
}

static void exits(void)
{
    deep(quit);
}

KEEP static void end_thread(void)
{
    pthread_exit(NULL);
}

static void *short_thread(void *unused)
{
    deep(end_thread);
    return NULL;
}

static void *endless_thread(void *unused)
{
    while (1) {
        leaf();
        nap(1);
    }
}

static void threads(void)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, endless_thread, NULL) == 0);
    pthread_detach(thread);
    for (long count = 0; count < number; count++) {
        EXPECT(pthread_create(&thread, NULL, short_thread, NULL) == 0);
        pthread_join(thread, NULL);
    }
    nap(50);
}

static volatile long signals;

static void on_alarm(int signal)
{
    signals++;
}

static void handlers(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (long count = 0; count < 500000; count++) {
        *(volatile int *)&errno = EDOM;
        leaf();
        EXPECT(*(volatile int *)&errno == EDOM);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    EXPECT(signals > 0);
}

KEEP static void descend(long depth)
{
    if (depth)
        descend(depth - 1);
    else
        nap(100);
    sink++;
}

static void recursion(void)
{
    descend(99999);
}

static void children(void)
{
    int status;
    for (int execs = 0; execs < 2; execs++) {
        pid_t child = fork();
        if (child == 0) {
            for (int count = 0; count < 5000; count++)
                leaf();
            if (execs)
                execlp("true", "true", NULL);
            exit(0);
        }
        EXPECT(wait(&status) == child && status == 0);
    }
    EXPECT(system("true") == 0);
    EXPECT(pclose(popen("true", "r")) == 0);
    EXPECT(wait(&status) < 0 && errno == ECHILD);
    EXPECT(chdir("/") == 0);
    for (int count = 0; count < 5000; count++)
        leaf();
}

static void call_library(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*function)(void) = library ? (void (*)(void))dlsym(library, name) : NULL;
    EXPECT(function != NULL);
    function();
    dlclose(library);
}

static void libraries(void)
{
    call_library("./libfirst.so", "first");
    call_library("./libother.so", "other");
    call_library("./libfirst.so", "first");
}

int main(int argc, char **argv)
{
    RUN_ONE_OF(SCENARIO(jumps), SCENARIO(exits), SCENARIO(threads), SCENARIO(handlers),
               SCENARIO(recursion), SCENARIO(children), SCENARIO(libraries));
    return 0;
}
