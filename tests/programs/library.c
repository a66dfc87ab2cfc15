/* A shared library with one function, whose name a macro gives. */
#ifndef NAME
#define NAME first
#endif

static volatile int calls;

__attribute__((noinline)) static void helper(void)
{
    calls++;
}

void NAME(void)
{
    helper();
    calls++;
}
