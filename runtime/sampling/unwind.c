/* The unwinder is a private copy of GCC's, so it shares no state with the program's exceptions. */
#include "runtime/sampling/unwind.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <unwind.h>

#include "runtime/core/sys.h"

struct span {
    uintptr_t start;
    uintptr_t end;
};

struct walk {
    uintptr_t position;
    struct stack_frame *frames;
    size_t count;
    uintptr_t last_position;
    bool is_whole;
    void *escape[5];
};

static struct span own_code;
static struct span libc_code;
static THREAD_LOCAL struct walk *current_walk;

const void *__real__Unwind_Find_FDE(void *address, void *bases);

static __attribute__((noinline)) _Noreturn void abandon(struct walk *walk)
{
    __builtin_longjmp(walk->escape, 1);
}

/*
 * Hand-written code with sloppy tables yields a return address that is none. GCC's unwinder would
 * read the bytes there, to see if they are a signal frame; this ends the walk before it can.
 */
const void *__wrap__Unwind_Find_FDE(void *address, void *bases)
{
    const void *entry = __real__Unwind_Find_FDE(address, bases);
    if (!entry && current_walk)
        abandon(current_walk);
    return entry;
}

static bool holds(struct span span, uintptr_t address)
{
    return span.start <= address && address < span.end;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct walk *walk = data;
    int is_interrupted;
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    uintptr_t position = _Unwind_GetCFA(context);
    walk->is_whole = !address;
    if (!address || walk->count == MOST_STACK_FRAMES ||
        (walk->count && position <= walk->last_position))
        return _URC_NORMAL_STOP;
    walk->last_position = position;
    if (position >= walk->position && !holds(own_code, address))
        walk->frames[walk->count++] = (struct stack_frame){
            address - !is_interrupted, _Unwind_GetRegionStart(context), position - sizeof(void *)};
    return _URC_NO_REASON;
}

static __attribute__((noinline)) void run_walk(struct walk *walk)
{
    if (!__builtin_setjmp(walk->escape))
        _Unwind_Backtrace(visit, walk);
}

size_t unwind_stack(uintptr_t position, struct stack_frame frames[MOST_STACK_FRAMES])
{
    struct walk walk = {.position = position, .frames = frames};
    current_walk = &walk;
    run_walk(&walk);
    current_walk = NULL;
    if (walk.is_whole && walk.count > 1) {
        walk.count--;
        while (walk.count > 1 && holds(libc_code, frames[walk.count - 1].address))
            walk.count--;
    }
    return walk.count;
}

static struct span span_of(const void *address)
{
    struct dl_find_object object = {0};
    _dl_find_object((void *)address, &object);
    return (struct span){(uintptr_t)object.dlfo_map_start, (uintptr_t)object.dlfo_map_end};
}

void unwind_init(void)
{
    own_code = span_of(&own_code);
    libc_code = span_of(gnu_get_libc_version());
    /* Its first use sets up tables, which a signal handler must not do. */
    unwind_stack(0, (struct stack_frame[MOST_STACK_FRAMES]){0});
}
