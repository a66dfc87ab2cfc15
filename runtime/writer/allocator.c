/*
 * The C library's allocator, but one that never fails. Given NULL, GLib would abort, OTF2 would
 * call a sound file damaged, and libdw would go on without some names.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

#include "runtime/support/shortage.h"

/* A sanitizer has an allocator of its own. */
#ifndef __has_feature
#define __has_feature(feature) 0
#endif
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
} next;

/* The first allocation precedes any second thread. An old dlsym allocates, but can do without. */
static bool find_next(void)
{
    static volatile bool is_searching;
    if (is_searching)
        return false;
    is_searching = true;
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    return true;
}

static void *checked(void *memory, size_t size)
{
    if (!memory && size)
        shortage_exit();
    return memory;
}

void *malloc(size_t size)
{
    return next.malloc || find_next() ? checked(next.malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return next.calloc || find_next() ? checked(next.calloc(count, size), count ? size : 0) : NULL;
}

void *realloc(void *memory, size_t size)
{
    return next.realloc || find_next() ? checked(next.realloc(memory, size), size) : NULL;
}

void *memalign(size_t alignment, size_t size)
{
    return next.memalign || find_next() ? checked(next.memalign(alignment, size), size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memalign(alignment, size);
    return *memory || !size ? 0 : ENOMEM;
}

#endif
