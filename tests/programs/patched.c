/* Calls a tiny function until it is throttled, and tells whether that changed its code. */
#include <stdio.h>
#include <string.h>

static volatile long sink;

__attribute__((noinline)) static void tiny(void)
{
    sink++;
}

__attribute__((noinline)) static void afterwards(void)
{
    tiny();
}

int main(void)
{
    char before[48];
    memcpy(before, (const void *)tiny, sizeof before);
    for (int count = 0; count < 1000000; count++)
        tiny();
    afterwards();
    const char *volatile after = (const char *)tiny;
    printf("%ld %s\n", sink, memcmp(before, after, sizeof before) != 0 ? "patched" : "as it was");
    return 0;
}
