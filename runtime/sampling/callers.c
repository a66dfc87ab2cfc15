#include "runtime/sampling/callers.h"

#include "runtime/core/exclusion.h"
#include "runtime/core/memory.h"
#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/sampling/stack_reader.h"
#include "runtime/sampling/stretches.h"
#include "runtime/sampling/unwind.h"
#include "runtime/system/clock.h"

/* Unwinding takes microseconds. A stack that was seen before is only checked, word by word. */
enum { MOST_KNOWN_STACKS = 1 << 16 };

struct known_stack {
    size_t count;
    struct native_frame *natives; /* NULL unless Python is followed */
    bool may_have_python;
    uintptr_t lowest_slot;
    uintptr_t highest_slot;
    struct known_frame {
        uintptr_t slot;
        uintptr_t return_address;
        struct region *region; /* NULL within MPI's bindings and a language's own library */
    } frames[];
};

bool callers_are_wanted;

void callers_init(void)
{
    /* With a filter, the functions that have no hooks are meant to stay out. */
    callers_are_wanted = !exclusion_is_active();
    const struct module *program = module_of_program();
    if (program)
        state_add_text(TEXT_EXECUTABLE, program->record->path);
}

/* Past the limit, one place with room for any stack takes them in turn. */
static struct known_stack *make_place(struct thread *thread, uint64_t key, size_t count)
{
    bool is_full = thread->known_stacks.count >= MOST_KNOWN_STACKS;
    struct known_stack *known = is_full ? table_get(&thread->known_stacks, 0) : NULL;
    if (known)
        return known;
    count = is_full ? MOST_STACK_FRAMES : count;
    known =
        memory_take(sizeof *known + count * (sizeof *known->frames +
                                             (python.is_followed ? sizeof *known->natives : 0)));
    if (known && python.is_followed)
        known->natives = (struct native_frame *)(known->frames + count);
    return known && table_set(&thread->known_stacks, is_full ? 0 : key, known) ? known : NULL;
}

/* A coroutine's stack may be gone since it was seen. */
ALWAYS_INLINE uintptr_t word_at(struct stack_reader *reader, uintptr_t slot)
{
    uintptr_t word = 0;
    stack_read(reader, slot, &word);
    return word;
}

static struct known_stack *learn(struct thread *thread, uint64_t key, uintptr_t position)
{
    struct stack_frame frames[MOST_STACK_FRAMES];
    size_t count = unwind_stack(thread, NULL, position, frames);
    struct stack_reader reader = stack_reader_at(thread->own_stack, position);
    struct known_stack *known = make_place(thread, key, count);
    if (!known)
        return NULL;
    known->count = count;
    known->lowest_slot = UINTPTR_MAX;
    known->highest_slot = 0;
    /* Many a program links Python and never runs it. */
    known->may_have_python = python.is_program;
    for (size_t index = 0; index < count; index++) {
        struct native_frame native = {0};
        if (known->natives)
            native = native_frame_of(frames[index].function, frames[index].position);
        known->may_have_python |= native.role != NATIVE_PLAIN;
        struct region *region = native.role == NATIVE_PLAIN
                                    ? stack_region_at(thread, REGION_CALLER, frames[index].function)
                                    : NULL;
        region = region && !region->is_off ? region : NULL;
        /* The place of its call tells the line, and the functions that are inlined there. */
        if (region)
            region = stack_region_at(thread, REGION_CALL_SITE, frames[index].address);
        native.role = native.role == NATIVE_PLAIN && !region ? NATIVE_LEFT_OUT : native.role;
        if (known->natives)
            known->natives[index] = native;
        uintptr_t slot = frames[index].slot % sizeof slot ? 0 : frames[index].slot;
        known->lowest_slot = slot < known->lowest_slot ? slot : known->lowest_slot;
        known->highest_slot = slot > known->highest_slot ? slot : known->highest_slot;
        known->frames[index] = (struct known_frame){slot, word_at(&reader, slot), region};
    }
    return known;
}

/* The first frame from `index` on that has another return address now. */
ALWAYS_INLINE size_t first_change(const struct known_stack *known, size_t index,
                                  struct stack_reader *reader)
{
    const struct known_frame *frames = known->frames;
    if (LIKELY(span_holds(reader->known, known->lowest_slot) &&
               span_holds(reader->known, known->highest_slot)))
        while (index < known->count &&
               *(const uintptr_t *)frames[index].slot == frames[index].return_address)
            index++;
    else
        while (index < known->count &&
               word_at(reader, frames[index].slot) == frames[index].return_address)
            index++;
    return index;
}

/* One call site is reached in many ways. The first word that differs leads to the next place. */
static const struct known_stack *stack_at(struct thread *thread, uintptr_t position,
                                          uintptr_t address)
{
    uint64_t key = hash_mix(position + modules_unload_count(), address);
    /* From here up, since the first return address lies below the position. */
    struct stack_reader reader = stack_reader_at(thread->own_stack, (uintptr_t)&key);
    for (size_t index = 0;; index++) {
        const struct known_stack *known = table_get(&thread->known_stacks, key);
        if (!known)
            return SHELTERED(learn, thread, key, position);
        index = first_change(known, index, &reader);
        if (index >= known->count)
            return known;
        key = hash_mix(key + index, word_at(&reader, known->frames[index].slot));
    }
}

/* Opens the region one level further in, unless it is open there. */
ALWAYS_INLINE bool reach(struct thread *thread, size_t *depth, struct region *region, uint64_t now)
{
    if (!region ||
        (thread->frames + ++*depth <= thread->top && thread->frames[*depth].region == region))
        return true;
    stack_unwind_to(thread, thread->frames + *depth - 1, now);
    return stack_enter(thread, (struct frame){.region = region});
}

/* The part of a joined stack that has regions, and the line that stands for its call. */
struct python_callers {
    struct joined_stack stack;
    const struct python_line *site; /* NULL if native code makes the call */
};

/* As for native code, the site is the innermost line that is no library's, if there is one. */
static RARE struct python_callers join(struct thread *thread, const struct known_stack *known,
                                       bool is_at_rest)
{
    struct joined_stack stack = python_join(thread, known->natives, known->count,
                                            JOIN_BRIEFLY | (is_at_rest ? JOIN_AT_REST : 0));
    /* The interpreter reads the script itself, and would then seem to be where the script stands.
     */
    if (!is_at_rest && stack.count == 1 && stack.frames->line && !stack.frames->line->record->line)
        stack.count = 0;
    const struct python_line *site = stack.count ? stack.frames->line : NULL;
    for (size_t index = 1; site && site->origin != ORIGIN_OWN && index < stack.count; index++)
        if (stack.frames[index].line && stack.frames[index].line->origin == ORIGIN_OWN)
            site = stack.frames[index].line;
    return (struct python_callers){stack, site};
}

static struct region *learn_call_site(struct thread *thread, const struct python_line *line,
                                      const struct python_line *site)
{
    struct region *region = python_line_call_site(line, site);
    if (region)
        paths_add(&thread->paths,
                  (struct path){(uintptr_t)site, (const void *)line, .region = region});
    return region;
}

static struct region *joined_region(struct thread *thread, const struct known_stack *known,
                                    const struct python_callers *callers, size_t index)
{
    struct joined_frame frame = callers->stack.frames[index];
    if (!frame.line)
        return known->frames[frame.native].region;
    if (index)
        return python_line_caller(frame.line);
    struct region *region =
        paths_find(&thread->paths, (const void *)frame.line, (uintptr_t)callers->site)->region;
    return region ? region : SHELTERED(learn_call_site, thread, frame.line, callers->site);
}

static bool is_bare(const struct thread *thread)
{
    return callers_are_wanted && !(process.record->flags & PROCESS_HAS_HOOKS) &&
           !thread->has_hooks &&
           (thread->top == thread->frames || region_is_caller(thread->top->region));
}

const struct python_line *callers_find_line(struct thread *thread, uintptr_t position,
                                            uintptr_t address)
{
    const struct known_stack *known =
        python.is_program ? stack_at(thread, position, address) : NULL;
    return known ? join(thread, known, true).site : NULL;
}

const struct python_line *callers_follow(struct thread *thread, uintptr_t position,
                                         uintptr_t address, uint64_t since)
{
    if (!is_bare(thread))
        return address ? callers_find_line(thread, position, address) : NULL;
    uint64_t start = clock_ticks();
    const struct known_stack *known = stack_at(thread, position, address);
    if (!known)
        return NULL;
    /* A signal's handler may do I/O, but calls no MPI and no OpenMP. */
    struct python_callers callers =
        known->may_have_python ? join(thread, known, address) : (struct python_callers){0};
    uint64_t now = clock_ticks();
    if (thread->record->id == 0)
        process.record->tool_ticks += now - start;
    now = since ? since : now;
    if (thread->sampler)
        stretches_end(thread, now);
    thread_advance(thread, now);
    size_t depth = 0;
    for (size_t index = callers.stack.frames ? callers.stack.count : known->count; index-- > 0;)
        if (!reach(thread, &depth,
                   callers.stack.frames ? joined_region(thread, known, &callers, index)
                                        : known->frames[index].region,
                   now))
            return callers.site;
    stack_unwind_to(thread, thread->frames + depth, now);
    return callers.site;
}
