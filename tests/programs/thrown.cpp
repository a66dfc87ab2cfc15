// A time limit whose handler throws, out of whatever hook it has interrupted.
#include <csignal>
#include <cstdio>
#include <sys/time.h>

static volatile long sink;

__attribute__((noipa)) void tiny()
{
    sink = sink + 1;
}

__attribute__((noipa)) void spin()
{
    itimerval limit = {{0, 0}, {0, 500}};
    static auto volatile set_timer = reinterpret_cast<int (*)(int, void *, void *)>(setitimer);
    set_timer(ITIMER_REAL, &limit, nullptr);
    for (;;)
        tiny();
}

__attribute__((noipa)) void afterwards()
{
    tiny();
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = [](int) { throw 1; };
    action.sa_flags = SA_NODEFER;
    sigaction(SIGALRM, &action, nullptr);
    for (int round = 0; round < 200; round++) {
        try {
            spin();
        } catch (int) {
            afterwards();
        }
    }
    puts("ok");
}
