#include "runtime/core/memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include "runtime/core/sys.h"

enum { ARENA_BYTES = 64 << 10, ALIGNMENT = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *arena;
static size_t arena_left;

RARE void *pages_create(size_t bytes)
{
    long pages =
        SYS(mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    return pages < 0 ? NULL : (void *)pages;
}

void pages_destroy(void *pages, size_t bytes)
{
    if (pages)
        SYS(munmap, pages, bytes);
}

RARE void *pages_grow(void *pages, size_t bytes, size_t new_bytes)
{
    if (!pages)
        return pages_create(new_bytes);
    long moved = SYS(mremap, pages, bytes, new_bytes, MREMAP_MAYMOVE);
    return moved < 0 ? NULL : (void *)moved;
}

RARE void *memory_take(size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
    if (bytes > ARENA_BYTES / 4)
        return pages_create(bytes);
    pthread_mutex_lock(&lock);
    if (bytes > arena_left) {
        arena = pages_create(ARENA_BYTES);
        arena_left = arena ? ARENA_BYTES : 0;
    }
    void *object = arena;
    if (object) {
        arena += bytes;
        arena_left -= bytes;
    }
    pthread_mutex_unlock(&lock);
    return object;
}

RARE bool list_add(struct list *list, void *item)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 512;
        void **items =
            pages_grow(list->items, list->capacity * sizeof *items, capacity * sizeof *items);
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = item;
    return true;
}
