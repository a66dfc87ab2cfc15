/* A program with its own, instrumented allocator, which libc uses too. */
#include <stdatomic.h>

#include "scenario.h"

enum { ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char arena[16 << 20];
static atomic_size_t used;

KEEP static void *take(size_t size)
{
    return arena + atomic_fetch_add(&used, (size + ALIGNMENT) & -(size_t)ALIGNMENT);
}

void *malloc(size_t size)
{
    return take(size);
}

void *calloc(size_t count, size_t size)
{
    return take(count * size);
}

void *realloc(void *old, size_t size)
{
    void *grown = take(size);
    return old ? memmove(grown, old, size) : grown;
}

void free(void *memory)
{
}

KEEP static void allocate(void)
{
    static char *volatile text;
    for (int count = 0; count < 100; count++)
        text = strdup("text");
    EXPECT(text != NULL);
}

int main(void)
{
    allocate();
    return 0;
}
