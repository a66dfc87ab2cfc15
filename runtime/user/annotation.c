#include "runtime/user/annotation.h"

#include <stdio.h>

#include "runtime/core/ranges.h"
#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/core/state.h"
#include "runtime/sampling/stretches.h"
#include "runtime/system/clock.h"

/* Programs for NVTX often put a step's number into a name, and each name takes memory. */
enum { MOST_RANGE_NAMES = 10000, MOST_COMPLAINTS = 3 };

#define POOLED_RANGES_NAME "(other regions)"

/* In a thread's table: the regions by name, and the names whose ends it has complained of. */
static const struct node_record names, complaints;

static unsigned range_names;

uintptr_t annotation_key(const char *name)
{
    return region_key(REGION_USER, name);
}

struct region *annotation_find(struct thread *thread, uintptr_t key)
{
    struct region *region = paths_find(&thread->paths, &names, key)->region;
    if (!region && (region = region_with_key(key)))
        paths_add(&thread->paths, (struct path){key, &names, {NULL}, region});
    return region;
}

static void tell_of_pool(void)
{
    char text[NAME_BYTES];
    snprintf(text, sizeof text,
             "The program's regions have over %d names. The later ones stand as %s",
             MOST_RANGE_NAMES, POOLED_RANGES_NAME);
    state_add_text(TEXT_NOTICE, text);
}

static struct region *make_region(const struct annotation *annotation)
{
    static bool is_told;
    if (annotation->flags & REGION_RANGE && LOAD(range_names) >= MOST_RANGE_NAMES) {
        if (!EXCHANGE(is_told, true))
            SHELTERED(tell_of_pool);
        return region_named(REGION_USER, 0, POOLED_RANGES_NAME, "", 0);
    }
    ADD(range_names, (annotation->flags & REGION_RANGE) != 0);
    return region_named(REGION_USER, 0, annotation->name, annotation->file ? annotation->file : "",
                        annotation->line);
}

struct region *annotation_region(struct thread *thread, const struct annotation *annotation)
{
    if (!annotation->name || !*annotation->name)
        return NULL;
    struct region *region = annotation_find(thread, annotation_key(annotation->name));
    region = region ? region : make_region(annotation);
    if (region && region->record && annotation->flags & ~LOAD(region->record->flags))
        __atomic_fetch_or(&region->record->flags, annotation->flags, __ATOMIC_RELAXED);
    return region;
}

/* Such a frame's call site is the position of its begin, which only a recursion makes fall. */
static bool is_piling_up(const struct thread *thread, uintptr_t position)
{
    const struct frame *pile = ranges_pile(thread);
    return pile && pile->call_site <= position;
}

void annotation_enter(struct thread *thread, struct region *region, uintptr_t token,
                      uintptr_t position)
{
    if (!region || region->is_off)
        return;
    stack_check(thread, position);
    uint64_t now = clock_ticks();
    if (thread->sampler && stretches_are_shared_out(thread))
        stretches_end(thread, now);
    stack_close_callers(thread, now);
    /* A function that loses its exit hook could not end the region, nor hand it on. */
    if (thread->top->region)
        thread->top->region->is_pinned = true;
    thread_advance(thread, now);
    if (is_piling_up(thread, position))
        stack_leave(thread);
    stack_enter(thread, (struct frame){.region = region, .token = token, .call_site = position});
}

static void complain_of_end(struct thread *thread, uintptr_t key, const char *name)
{
    static unsigned count;
    paths_add(&thread->paths, (struct path){key, &complaints, .number = 1});
    char text[2 * NAME_BYTES] = "The end of a region was ignored, since its thread had begun none";
    if (name)
        snprintf(text, sizeof text,
                 "The end of the region \"%.*s\" was ignored, since its %s had begun none of that "
                 "name",
                 NAME_BYTES, name, key & RANGE_TOKEN ? "thread" : "function");
    if (ADD(count, 1) <= MOST_COMPLAINTS)
        state_add_text(TEXT_NOTICE, text);
}

void annotation_note_stray_end(struct thread *thread, uintptr_t key, const char *name)
{
    if (paths_find(&thread->paths, &complaints, key)->number)
        return;
    const struct region *region = annotation_find(thread, key & ~RANGE_TOKEN);
    if (!(region && region->is_off))
        SHELTERED(complain_of_end, thread, key, region ? region->record->text : name);
}

static uintptr_t token_at(uintptr_t series, uintptr_t depth)
{
    return hash_mix(hash_mix(0, series), depth) | RANGE_TOKEN;
}

/* The depth counts the ranges that are not recorded too, so that a pop ends none but its own. */
void annotation_push(uintptr_t series, struct annotation annotation, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    uint64_t depth = table_increment(&thread->range_depths, series);
    annotation.flags |= REGION_RANGE;
    if (depth)
        annotation_enter(thread, annotation_region(thread, &annotation), token_at(series, depth),
                         position);
    thread_release(thread);
}

void annotation_pop(uintptr_t series, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    struct table *depths = &thread->range_depths;
    uintptr_t depth = (uintptr_t)table_get(depths, series);
    if (depth > 1)
        table_set(depths, series, (void *)(depth - 1));
    else if (depth)
        table_remove(depths, series);
    if (depth) {
        stack_check(thread, position);
        ranges_end(thread, token_at(series, depth), clock_ticks());
    } else {
        annotation_note_stray_end(thread, token_at(0, 0), NULL);
    }
    thread_release(thread);
}

const char *annotation_from_fortran(char name[NAME_BYTES], const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    size_t index = 0;
    for (; index < length && index < NAME_BYTES - 1 && text[index]; index++)
        name[index] = text[index];
    name[index] = '\0';
    return name;
}
