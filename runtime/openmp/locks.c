#include "runtime/openmp/locks.h"

#include "runtime/core/stack.h"
#include "runtime/openmp/teams.h"
#include "runtime/system/clock.h"

enum { SLOTS = 1 << 14, MOST_PROBES = 8, OTF2_TIME_BYTES = 9 };

static struct slot {
    uintptr_t lock;
    uint32_t acquisitions;
} slots[SLOTS];

struct known_lock {
    uint32_t id;
    uint32_t *acquisitions;
};

/* A lock that finds no slot is known by its hash, and its count has gaps. */
static struct known_lock find_lock(uintptr_t lock)
{
    static uint32_t other_acquisitions[SLOTS];
    uint64_t hash = hash_mix(0, lock);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct slot *slot = &slots[(hash + probe) % SLOTS];
        uintptr_t found = LOAD(slot->lock);
        if (found == lock ||
            (!found && (COMPARE_AND_SWAP(slot->lock, &found, lock) || found == lock)))
            return (struct known_lock){slot - slots, &slot->acquisitions};
    }
    return (struct known_lock){SLOTS + (hash >> 33), &other_acquisitions[hash % SLOTS]};
}

void lock_note_acquired(struct thread *thread, uintptr_t lock)
{
    struct known_lock known = find_lock(lock);
    uint32_t acquisition = ADD(*known.acquisitions, 1);
    for (size_t index = 0; index < LENGTH(thread->held_locks); index++)
        if (!thread->held_locks[index].address) {
            thread->held_locks[index] = (struct held_lock){lock, acquisition};
            break;
        }
    emit(thread,
         &(struct event){.kind = EVENT_LOCK_ACQUIRE, .lock = known.id, .acquisition = acquisition});
}

/* OMPT tells of a release only afterwards, when the next holder may have moved the count on. */
void lock_note_released(struct thread *thread, uintptr_t lock)
{
    struct known_lock known = find_lock(lock);
    struct event event = {
        .kind = EVENT_LOCK_RELEASE, .lock = known.id, .acquisition = LOAD(*known.acquisitions)};
    for (size_t index = LENGTH(thread->held_locks); index-- > 0;)
        if (thread->held_locks[index].address == lock) {
            thread->held_locks[index].address = 0;
            event.acquisition = thread->held_locks[index].acquisition;
            break;
        }
    emit(thread, &event);
}

void critical_acquired(uintptr_t lock)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    thread_advance(thread, clock_ticks());
    lock_note_acquired(thread, lock);
    /* No enter or leave shares this event's time. */
    if (!thread->paused)
        thread->top->node->otf2_bytes += OTF2_TIME_BYTES;
    thread_release(thread);
}

void critical_released(uintptr_t lock)
{
    struct thread *thread = thread_acquire(HERE);
    if (!thread)
        return;
    uint64_t now = clock_ticks();
    const struct frame *frame = construct_find(thread, REGION_OMP_CRITICAL);
    if (frame)
        stack_unwind_to(thread, frame, now);
    thread_advance(thread, now);
    lock_note_released(thread, lock);
    if (frame)
        stack_leave(thread);
    thread_release(thread);
}
