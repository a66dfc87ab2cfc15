#include "runtime/gpu/allocations.h"

#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/gpu/session.h"

struct allocation {
    uint64_t bytes;
    uintptr_t owner;
    struct allocation *next_spare;
};

static struct lock lock;
static struct table by_address;
static struct allocation *spares;
static uint64_t held_bytes;

static uint64_t remove_held(uintptr_t address)
{
    struct allocation *allocation = table_get(&by_address, address);
    if (!allocation)
        return 0;
    table_remove(&by_address, address);
    held_bytes -= allocation->bytes;
    allocation->next_spare = spares;
    spares = allocation;
    return allocation->bytes;
}

void gpu_allocation_add(uintptr_t address, uint64_t bytes, uintptr_t owner)
{
    lock_take(&lock);
    remove_held(address);
    struct allocation *allocation = spares ? spares : memory_take(sizeof *allocation);
    if (allocation && table_set(&by_address, address, allocation)) {
        spares = allocation->next_spare;
        *allocation = (struct allocation){bytes, owner};
        held_bytes += bytes;
    }
    if (held_bytes > gpu.record->peak_bytes)
        gpu.record->peak_bytes = held_bytes;
    lock_release(&lock);
}

uint64_t gpu_allocation_remove(uintptr_t address)
{
    lock_take(&lock);
    uint64_t bytes = remove_held(address);
    lock_release(&lock);
    return bytes;
}

static void end_owner(uintptr_t owner)
{
    lock_take(&lock);
    for (size_t index = 0; by_address.slots && index < by_address.capacity; index++) {
        struct allocation *allocation = by_address.slots[index].value;
        if (allocation && allocation->owner == owner) {
            held_bytes -= allocation->bytes;
            allocation->bytes = 0;
        }
    }
    lock_release(&lock);
}

void gpu_owner_end(uintptr_t owner)
{
    if (process_is_recording())
        SHELTERED(end_owner, owner);
}
