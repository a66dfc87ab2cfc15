/* What waitline.h and the Fortran module call. */
#include <stdio.h>

#include "runtime/core/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/recording.h"
#include "runtime/core/stack.h"

enum { NAME_BYTES = 256 };

static struct region *user_region(struct thread *thread, const char *name, const char *file,
                                  int line)
{
    static const struct node_record qualifier;
    uintptr_t key = hash_text(0, name) | 1;
    struct region *region = paths_find(&thread->paths, &qualifier, key)->region;
    if (!region && (region = region_named(REGION_USER, 0, name, file, line)))
        paths_add(&thread->paths, (struct path){key, &qualifier, {NULL}, region});
    return region;
}

static void begin(const char *name, const char *file, int line, uintptr_t position)
{
    struct thread *thread = name && *name ? thread_acquire() : NULL;
    if (!thread)
        return;
    int kept_errno = errno;
    struct region *region = user_region(thread, name, file, line);
    if (region && !region->is_off) {
        stack_check(thread, position);
        stack_close_callers(thread, clock_ticks());
        /* A function that loses its exit hook could not end the region for it. */
        if (thread->top->region)
            thread->top->region->is_pinned = true;
        thread_advance(thread, clock_ticks());
        stack_enter(thread, region);
    }
    errno = kept_errno;
    thread_release(thread);
}

EXPORT void waitline_region_begin(const char *name, const char *file, int line)
{
    begin(name, file, line, (uintptr_t)__builtin_dwarf_cfa());
}

/* Only the regions that the present function has begun can be ended. */
EXPORT void waitline_region_end(const char *name)
{
    struct thread *thread = name ? thread_acquire() : NULL;
    if (!thread)
        return;
    for (const struct frame *frame = thread->top;
         frame > thread->frames && (frame->region->kind == REGION_USER || frame->region->is_off);
         frame--)
        if (frame->region->kind == REGION_USER && strcmp(frame->region->record->text, name) == 0) {
            stack_unwind_to(thread, frame - 1, clock_ticks());
            break;
        }
    thread_release(thread);
}

EXPORT void waitline_set_paused(int paused)
{
    if (process_is_recording())
        recording_pause(PAUSED_BY_PROGRAM, paused);
}

/* Fortran passes a string's length apart, and pads it with blanks. */
static const char *from_fortran(char name[NAME_BYTES], const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(name, NAME_BYTES, "%.*s", (int)length, text);
    return name;
}

EXPORT void waitline_begin_(const char *text, size_t length)
{
    char name[NAME_BYTES];
    begin(from_fortran(name, text, length), "", 0, (uintptr_t)__builtin_dwarf_cfa());
}

EXPORT void waitline_end_(const char *text, size_t length)
{
    char name[NAME_BYTES];
    waitline_region_end(from_fortran(name, text, length));
}

EXPORT void waitline_pause_(void)
{
    waitline_set_paused(true);
}

EXPORT void waitline_resume_(void)
{
    waitline_set_paused(false);
}
