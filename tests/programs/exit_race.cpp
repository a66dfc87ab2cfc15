// A detached worker wakes every 2 ms to read a static table. main returns as it goes to sleep.
#include <cstdio>
#include <thread>
#include <unistd.h>
#include <vector>

static std::vector<int> table(1 << 20, 1);
static volatile int sink;

int main()
{
    std::thread([] {
        for (;;) {
            usleep(2000);
            sink = table[500000];
        }
    }).detach();
    puts("ok");
}
