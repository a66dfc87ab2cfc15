#include "runtime/hooks/slow_path.h"

#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/core/stack.h"
#include "runtime/hooks/patch.h"
#include "runtime/hooks/throttle.h"

/* An exit that keeps coming without its entry belongs to a function that is off. */
enum { MISSES_BEFORE_MUTING = 64, PROLOGUE_BYTES = 16, MOST_BYTES_TO_LATE_HOOK = 32 };

struct region muted_region;

static void mute(struct thread *thread, const struct hook *hook)
{
    if (!patch_call(hook->site))
        paths_add(&thread->paths,
                  (struct path){hook->site, site_qualifier(hook), {NULL}, &muted_region});
}

/*
 * The body that GCC makes of an OpenMP construct is that construct, and no function of the user's.
 */
static bool is_outlined(const struct hook *hook, const struct frame *top)
{
    return top->region && region_is_openmp(top->region) &&
           hook->key - top->call_site < PROLOGUE_BYTES;
}

/*
 * In a function with both kinds of hook the one after inlining comes first. The source hook takes
 * its frame over, and it is switched off.
 */
static bool takes_over(struct frame *top, const struct hook *hook, struct region *region)
{
    struct region *late = top->region;
    if (!hook->call_site || top->call_site || !late || late == region ||
        late->kind != REGION_FUNCTION || !late->record ||
        late->record->module != region->record->module ||
        late->record->offset - region->record->offset >= MOST_BYTES_TO_LATE_HOOK)
        return false;
    STORE(late->is_off, true);
    *top = (struct frame){top->node, region, hook->token, hook->position, hook->call_site};
    return true;
}

static void enter(struct thread *thread, const struct hook *hook, struct region *region)
{
    if (!hook_is_inlined(hook, thread->top) || !thread->top->position)
        stack_check(thread, hook->dead_below);
    if (!thread->has_hooks) {
        process_set_flag(PROCESS_HAS_HOOKS);
        stack_close_callers(thread, clock_ticks());
    }
    thread->has_hooks = true;
    bool is_inlined = hook_is_inlined(hook, thread->top);
    if (is_inlined && hook->position == thread->top->position)
        __atomic_fetch_or(&region->record->flags, REGION_INLINED, __ATOMIC_RELAXED);
    struct node_record *parent = thread->top->node;
    struct node_record *node = stack_child(thread, parent, region);
    if (!node)
        return;
    if (paths_find(&thread->paths, parent, hook->key)->node != node)
        paths_add(&thread->paths, (struct path){hook->key, parent, {node}, region});
    thread_advance(thread, clock_ticks());
    struct frame frame = {node, region, hook->token, is_inlined ? 0 : hook->position,
                          hook->call_site};
    if (stack_push(thread, EVENT_ENTER, frame) &&
        node->totals[thread->paused].visits % VISITS_PER_SAMPLE == 1 && process.settings.throttle &&
        !region->is_pinned)
        thread->top->sampled_since = clock_ticks();
}

void hook_enter_slowly(const struct hook *hook)
{
    struct thread *thread = hook->key ? thread_acquire(hook->position) : NULL;
    if (!thread)
        return;
    struct region *region = stack_region_at(thread, REGION_FUNCTION, hook->key);
    if (region && is_outlined(hook, thread->top))
        region->is_off = true;
    if (region && region->is_off)
        mute(thread, hook);
    else if (region && !takes_over(thread->top, hook, region))
        enter(thread, hook, region);
    thread_release(thread);
}

static void note_miss(struct thread *thread, const struct hook *hook)
{
    struct path path = *paths_find(&thread->paths, site_qualifier(hook), hook->site);
    if (path.number == MISSES_BEFORE_MUTING)
        mute(thread, hook);
    else
        paths_add(&thread->paths,
                  (struct path){hook->site, site_qualifier(hook), .number = path.number + 1});
}

static void leave(struct thread *thread, const struct hook *hook)
{
    uint64_t now = clock_ticks();
    const struct region *region =
        hook->key ? stack_region_at(thread, REGION_FUNCTION, hook->key) : NULL;
    bool is_off = region && region->is_off;
    const struct frame *frame = thread->top;
    while (!is_off && frame > thread->frames && frame->token != hook->token &&
           (hook->key || frame->position <= hook->position))
        frame--;
    if (frame > thread->frames && frame->token == hook->token) {
        if (frame == thread->top) {
            thread_advance(thread, now);
            if (frame->sampled_since)
                throttle_note_visit(thread, now - frame->sampled_since);
        }
        ranges_unwind_to(thread, frame - 1, now);
    } else if (is_off) {
        mute(thread, hook);
    } else if (!hook->key) {
        note_miss(thread, hook);
    }
}

void hook_leave_slowly(const struct hook *hook)
{
    struct thread *thread = thread_acquire(hook->position);
    if (!thread)
        return;
    leave(thread, hook);
    thread_release(thread);
}
