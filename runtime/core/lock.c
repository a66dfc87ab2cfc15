#include "runtime/core/lock.h"

#include <linux/futex.h>
#include <time.h>

#include "runtime/system/sys.h"

/* A holder may be carried off by a jump before it has woken anyone. */
enum { OTHERS_WAIT = 1, LONGEST_WAIT_NS = 20000000 };

static uintptr_t own_word(void)
{
    static THREAD_LOCAL long place;
    return (uintptr_t)&place;
}

static RARE void wait_for(struct lock *lock)
{
    for (uintptr_t seen = 0; !COMPARE_AND_SWAP(lock->word, &seen, own_word() | OTHERS_WAIT);
         seen = 0)
        if (COMPARE_AND_SWAP(lock->word, &seen, seen | OTHERS_WAIT))
            SYS(futex, &lock->word, FUTEX_WAIT_PRIVATE, (uint32_t)seen | OTHERS_WAIT,
                &(struct timespec){.tv_nsec = LONGEST_WAIT_NS});
}

void lock_take(struct lock *lock)
{
    if (!COMPARE_AND_SWAP(lock->word, &(uintptr_t){0}, own_word()))
        wait_for(lock);
}

void lock_release(struct lock *lock)
{
    if (EXCHANGE(lock->word, 0) & OTHERS_WAIT)
        SYS(futex, &lock->word, FUTEX_WAKE_PRIVATE, 1);
}

void lock_abandon(struct lock *lock)
{
    if ((LOAD(lock->word) & ~(uintptr_t)OTHERS_WAIT) == own_word())
        lock_release(lock);
}
