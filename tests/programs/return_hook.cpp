// A callee uses rbp as an ordinary register, while its caller addresses its frame from it.
#include <cstdio>

__attribute__((noipa)) int leaf(int value)
{
    return value + 1;
}

__attribute__((noipa)) int mix(int a, int b, int c, int d, int e, int f)
{
    int first = leaf(a);
    return first + a * b + c * d + e * f + leaf(first);
}

__attribute__((noipa)) long add_up(int argc)
{
    volatile int scratch[argc + 8];
    long sum = 0;
    for (long round = 0; round < 1000000; round++) {
        scratch[argc] = mix(round % 16, 2, 3, 4, 5, 6);
        sum += scratch[argc];
    }
    return sum;
}

int main(int argc, char **)
{
    printf("%ld\n", add_up(argc));
}
