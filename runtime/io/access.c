#include "runtime/io/access.h"

#include "runtime/core/polls.h"
#include "runtime/core/stack.h"
#include "runtime/io/buffered.h"
#include "runtime/sampling/callers.h"
#include "runtime/sampling/sampler.h"
#include "runtime/system/clock.h"

bool access_begin(struct access *access, int descriptor, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return false;
    struct file *file = descriptor == DESCRIPTOR_TO_COME ? NULL : file_of_descriptor(descriptor);
    if (!file && descriptor != DESCRIPTOR_TO_COME) {
        thread_release(thread);
        return false;
    }
    stack_check(thread, position);
    *access = (struct access){thread, file, clock_ticks(), position};
    thread_call_out(thread, position, (struct outcall){.is_timed = true});
    return true;
}

static void finish(const struct access *access, enum io_direction direction, uint64_t bytes,
                   uint64_t end_ticks)
{
    struct thread *thread = access->thread;
    if (access->file) {
        /* Calls that merge in the trace keep the callers of the first. */
        bool is_in_run = polls_are_running(thread);
        buffered_before_transfer(thread, access->start_ticks);
        if (!is_in_run || !file_call_is_quick(end_ticks - access->start_ticks))
            callers_enter_late(thread, access->position, access->start_ticks);
        file_add_call(thread, access->file, direction, bytes, access->start_ticks, end_ticks);
        buffered_after_transfer(thread);
        if (signal_is_on_loan && end_ticks > access->start_ticks)
            sampler_add_io(thread, file_region(access->file, direction),
                           end_ticks - access->start_ticks);
    }
    thread_release(thread);
}

void access_end(struct access *access, enum io_direction direction, long result)
{
    uint64_t end_ticks = clock_ticks();
    if (thread_call_back(access->thread, access->position))
        finish(access, direction, direction != IO_METADATA && result > 0 ? result : 0, end_ticks);
}

void access_end_opening(struct access *access, int descriptor)
{
    uint64_t end_ticks = clock_ticks();
    if (thread_call_back(access->thread, access->position)) {
        access->file = descriptor >= 0 ? file_of_descriptor(descriptor) : NULL;
        finish(access, IO_METADATA, 0, end_ticks);
    }
}
