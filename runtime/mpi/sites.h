/*
 * The place in the program that makes an MPI call. Each has a region of its own, so a call's line
 * costs one look-up, and nothing in the trace.
 */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/python/lines.h"

struct caller {
    uintptr_t address;
    uintptr_t position; /* on the machine's stack */
};

#define CALLER \
    ((struct caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa()})

/* For an address that is new, or that lies in one of MPI's bindings for another language. */
struct region *site_search(struct thread *thread, struct region *function, struct caller caller);

struct region *site_in_python(struct thread *thread, struct region *function,
                              const struct python_line *line);

/*
 * The thread's table has an entry for a function and a return address. It gives the region, or
 * else how far up the stack the next return address lies.
 */
ALWAYS_INLINE const struct path *site_entry(const struct thread *thread,
                                            const struct region *function, uintptr_t address)
{
    return paths_find(&thread->paths, (const void *)function, address);
}

/* The function's own region, if the place cannot be told. */
ALWAYS_INLINE struct region *site_region(struct thread *thread, struct region *function,
                                         struct caller caller)
{
    struct region *region = site_entry(thread, function, caller.address)->region;
    return LIKELY(region) ? region : site_search(thread, function, caller);
}
