/* A thread-local array, which any further thread would copy. Prints its peak memory in kB. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static _Thread_local volatile double work[2000000];

int main(int argc, char **argv)
{
    work[argc] = 1;
    usleep(100000);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
