/*
 * The host's calls to a GPU. The outermost is one region, whatever happens inside. Calls from
 * within MPI have none, but their work, allocations and captures count.
 */
#include "runtime/core/polls.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/format/gpu_conventions.h"
#include "runtime/gpu/allocations.h"
#include "runtime/gpu/captures.h"
#include "runtime/gpu/origins.h"
#include "runtime/gpu/session.h"
#include "runtime/gpu/work.h"
#include "runtime/sampling/callers.h"
#include "runtime/system/clock.h"

struct open_call {
    const struct gpu_function *function; /* NULL if there is none */
    uint32_t launch;
    uintptr_t mark;        /* the thread's, during the call */
    struct thread *thread; /* NULL unless the call is recorded; then also: */
    struct region *region;
    uintptr_t position;
    uint64_t start_ticks;
    size_t depth; /* of its frame, or SIZE_MAX if it has none */
};

static THREAD_LOCAL struct open_call call;
static THREAD_LOCAL uintptr_t unready_handle; /* of the last query that has failed */

static void enter(struct thread *thread)
{
    thread_advance(thread, call.start_ticks);
    if (stack_enter(thread, (struct frame){.region = call.region, .position = call.position - 1}))
        call.depth = thread->top - thread->frames;
}

static bool record_start(struct thread *thread, struct gpu_function *function, uintptr_t position)
{
    if (UNLIKELY(!LOAD(function->region)))
        STORE(function->region,
              region_named(REGION_GPU_CALL, 0, function->name, gpu.vendor->name, 0));
    if (UNLIKELY(!function->region))
        return false;
    struct gpu_origin origin = gpu_origin_find(thread, function, position);
    struct caller caller = origin.caller;
    stack_check(thread, caller.position);
    /* Queries from several lines of one function stay one run. */
    bool goes_on = function->role == GPU_ROLE_QUERY && polls_are_running(thread) &&
                   caller.position == call.position;
    const struct python_line *line =
        caller.address && !goes_on ? callers_enter(thread, caller.position, caller.address) : NULL;
    call.region = line ? site_in_python(thread, function->region, line) : origin.region;
    call.position = caller.position;
    call.depth = SIZE_MAX;
    /* Now, or the wait for a chunk would count as the call's. */
    if (UNLIKELY(thread->cursor > thread->cursor_limit || thread->stall.end_ticks)) {
        emit_make_room(thread);
        emit_settle(thread);
    }
    call.start_ticks = clock_ticks();
    if (function->role != GPU_ROLE_QUERY)
        enter(thread);
    thread_call_out(thread, caller.position, (struct outcall){caller.address, call.region});
    return true;
}

void gpu_call_begin(struct gpu_function *function, uint32_t launch, uintptr_t position)
{
    if (!process_is_recording())
        return;
    /* If the mark has changed, the open call was left by a jump. */
    if (!call.function || thread_self()->mark != call.mark) {
        struct thread *thread = thread_acquire(position);
        if (thread && !record_start(thread, function, position)) {
            thread_release(thread);
            thread = NULL;
        }
        call.thread = thread;
        call.launch = launch;
        call.mark = thread_self()->mark;
        call.function = function;
    }
    if (function->role == GPU_ROLE_LAUNCH)
        gpu_work_note_launch(launch);
}

bool gpu_call_is_open(const struct gpu_function *function, uint32_t launch)
{
    return call.function == function && call.launch == launch;
}

/* Keeps the books, and returns the event that tells what the call has done, or EVENT_END. */
static struct event follow(const struct gpu_function *function, const struct gpu_outcome *outcome)
{
    if (gpu_captures_follow(function, outcome) || !outcome->has_succeeded)
        return (struct event){EVENT_END};
    struct event event = {.kind = EVENT_GPU_CALL};
    switch (function->role) {
    case GPU_ROLE_LAUNCH:
        return (struct event){.kind = EVENT_GPU_LAUNCH, .launch = call.launch};
    case GPU_ROLE_ALLOCATE:
        if (outcome->address)
            SHELTERED(gpu_allocation_add, outcome->address, outcome->bytes, outcome->owner);
        event.bytes = outcome->bytes;
        event.operation = event.bytes ? 1 << GPU_ALLOCATED : 0;
        break;
    case GPU_ROLE_FREE:
        event.bytes = outcome->address ? SHELTERED(gpu_allocation_remove, outcome->address) : 0;
        event.operation = event.bytes ? 1 << GPU_FREED : 0;
        break;
    default:
        event.context = outcome->context;
        event.stream = outcome->stream_number;
        event.gpu_event = outcome->event;
        event.operation = (outcome->has_stream_number ? 1 << GPU_STREAM : 0) |
                          (outcome->event ? 1 << GPU_EVENT : 0);
    }
    return event.operation ? event : (struct event){EVENT_END};
}

/* Only the query that ends a wait is entered: a loop may also ask again and again what is ready. */
static bool ends_wait(const struct gpu_outcome *outcome)
{
    uintptr_t handle = outcome->event ? outcome->event : outcome->stream;
    bool is_awaited = outcome->has_succeeded && handle == unready_handle;
    if (is_awaited || !outcome->has_succeeded)
        unready_handle = is_awaited ? 0 : handle;
    return is_awaited;
}

void gpu_call_end(const struct gpu_outcome *outcome, uintptr_t position)
{
    uint64_t end_ticks = clock_ticks();
    const struct gpu_function *function = call.function;
    struct thread *thread = call.thread;
    struct event event = {EVENT_END};
    if (process_is_recording())
        event = follow(function, outcome);
    call.function = NULL;
    if (!thread || thread->mark != call.mark || !thread_call_back(thread, position))
        return;
    if (function->role == GPU_ROLE_QUERY) {
        call.region = polls_region(thread, call.region);
        if (ends_wait(outcome))
            enter(thread);
        else
            polls_add(thread, call.region, call.start_ticks, end_ticks);
    }
    size_t depth = thread->top - thread->frames;
    if (depth >= call.depth) {
        thread_advance(thread, end_ticks);
        if (event.kind == EVENT_GPU_LAUNCH)
            emit(thread, &(struct event){.kind = EVENT_GPU_LAUNCH, .launch = event.launch});
        else if (event.kind != EVENT_END)
            emit(thread, &event);
        stack_unwind_to(thread, thread->frames + call.depth - 1, end_ticks);
    }
    thread_hand_back(thread, THREAD_FREE);
}
