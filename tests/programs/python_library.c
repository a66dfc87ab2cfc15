/* A user's own library, which Python calls and which calls Python. */
#include <unistd.h>

__attribute__((noinline)) void rest(void)
{
    usleep(2000);
    __asm__ volatile("");
}

void solve(void (*callback)(void))
{
    rest();
    callback();
    __asm__ volatile("");
}
