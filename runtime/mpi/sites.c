#include "runtime/mpi/sites.h"

#include "runtime/core/modules.h"
#include "runtime/core/shelter.h"
#include "runtime/sampling/stack_reader.h"
#include "runtime/sampling/unwind.h"

static struct region *remember(struct thread *thread, struct region *function, uintptr_t address,
                               struct region *region)
{
    region = region ? region : function;
    paths_add(&thread->paths, (struct path){address, (const void *)function, .region = region});
    return region;
}

static bool is_binding(uintptr_t address)
{
    return module_is_mpi(module_find(address).module);
}

static struct region *learn(struct thread *thread, struct region *function, uintptr_t address,
                            uintptr_t position)
{
    struct stack_frame frames[MOST_STACK_FRAMES];
    size_t count = is_binding(address) ? unwind_stack(thread, NULL, position, frames) : 0;
    for (size_t next = 1; is_binding(address); next++) {
        size_t known = site_entry(thread, function, address)->number;
        /* A frame whose size varies would have to be unwound at every call. */
        if (next >= count || frames[next].slot <= position ||
            (known && known != frames[next].slot - position))
            return remember(thread, function, address, NULL);
        paths_add(&thread->paths, (struct path){address, (const void *)function,
                                                .number = frames[next].slot - position});
        position = frames[next].slot;
        address = frames[next].address + 1;
    }
    return remember(thread, function, address, region_called_at(function, address - 1));
}

__attribute__((noinline)) struct region *site_search(struct thread *thread, struct region *function,
                                                     struct caller caller)
{
    struct stack_reader reader = stack_reader_at(thread->own_stack, caller.position);
    const struct path *entry = site_entry(thread, function, caller.address);
    uintptr_t address;
    for (uintptr_t slot = caller.position;
         entry->number && stack_read(&reader, slot += entry->number, &address);)
        entry = site_entry(thread, function, arch_plain_address(address));
    return LIKELY(entry->region)
               ? entry->region
               : SHELTERED(learn, thread, function, caller.address, caller.position);
}

static struct region *learn_line(struct thread *thread, struct region *function,
                                 const struct python_line *line)
{
    return remember(thread, function, (uintptr_t)line, region_called_from(function, line->record));
}

RARE struct region *site_in_python(struct thread *thread, struct region *function,
                                   const struct python_line *line)
{
    struct region *region = site_entry(thread, function, (uintptr_t)line)->region;
    return LIKELY(region) ? region : SHELTERED(learn_line, thread, function, line);
}
