#include "runtime/core/shelter.h"

#include <sys/mman.h>

enum { STACK_BYTES = 128 << 10, MOST_SPARE_STACKS = 64 };

/* Stands at the top of its stack. */
struct visit {
    uint64_t outer_mask;
    int outer_errno;
};

/* One stack is there even if no memory is left. */
static struct {
    char bytes[STACK_BYTES];
    struct visit visit;
} first_stack;
static bool first_is_taken;
static struct visit *spare_stacks[MOST_SPARE_STACKS];
static THREAD_LOCAL struct visit *current_visit;

static struct visit *take_stack(void)
{
    for (;; SYS(sched_yield)) {
        if (!EXCHANGE(first_is_taken, true))
            return &first_stack.visit;
        for (size_t index = 0; index < MOST_SPARE_STACKS; index++) {
            struct visit *spare =
                LOAD(spare_stacks[index]) ? EXCHANGE(spare_stacks[index], NULL) : NULL;
            if (spare)
                return spare;
        }
        long start = SYS(mmap, NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        if (start >= 0)
            return (struct visit *)(start + STACK_BYTES) - 1;
    }
}

static void give_back(struct visit *visit)
{
    if (visit == &first_stack.visit) {
        STORE(first_is_taken, false);
        return;
    }
    for (size_t index = 0; index < MOST_SPARE_STACKS; index++)
        if (COMPARE_AND_SWAP(spare_stacks[index], &(struct visit *){NULL}, visit))
            return;
    SYS(munmap, (char *)(visit + 1) - STACK_BYTES, STACK_BYTES);
}

/* For shelter_call. Returns the top of a stack, or NULL if the thread is in the shelter already. */
__attribute__((used)) struct visit *shelter_open(void)
{
    if (current_visit)
        return NULL;
    uint64_t outer_mask = sys_mask_signals(SIG_BLOCK, SHELTER_SIGNALS);
    struct visit *visit = take_stack();
    *visit = (struct visit){outer_mask, errno};
    return current_visit = visit;
}

__attribute__((used)) void shelter_close(struct visit *visit)
{
    uint64_t outer_mask = visit->outer_mask;
    errno = visit->outer_errno;
    current_visit = NULL;
    give_back(visit);
    sys_mask_signals(SIG_SETMASK, outer_mask);
}

uint64_t *shelter_outer_mask(void)
{
    return &current_visit->outer_mask;
}
