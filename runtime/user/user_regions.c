/* What waitline.h and the Fortran module call, for regions that end with their function. */
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/core/recording.h"
#include "runtime/system/clock.h"
#include "runtime/user/annotation.h"

static void begin(const char *name, const char *file, int line, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    annotation_enter(thread, annotation_region(thread, &(struct annotation){name, file, line}), 0,
                     position);
    thread_release(thread);
}

EXPORT void waitline_region_begin(const char *name, const char *file, int line)
{
    begin(name, file, line, HERE);
}

static bool is_named(const struct frame *frame, const char *name)
{
    return frame->region->kind == REGION_USER && !frame->token &&
           strcmp(frame->region->record->text, name) == 0;
}

/* Only the regions that the present function has begun can be ended. */
static void end(const char *name, uintptr_t position)
{
    struct thread *thread = name && *name ? thread_acquire(position) : NULL;
    if (!thread)
        return;
    const struct frame *frame = thread->top;
    while (frame > thread->frames &&
           (frame->region->kind == REGION_USER || frame->region->is_off) && !is_named(frame, name))
        frame--;
    if (frame > thread->frames && frame->region->kind == REGION_USER)
        ranges_unwind_to(thread, frame - 1, clock_ticks());
    else
        annotation_note_stray_end(thread, annotation_key(name), name);
    thread_release(thread);
}

EXPORT void waitline_region_end(const char *name)
{
    end(name, HERE);
}

EXPORT void waitline_set_paused(int paused)
{
    if (process_is_recording())
        recording_pause(PAUSED_BY_PROGRAM, paused, clock_ticks());
}

EXPORT void waitline_begin_(const char *text, size_t length)
{
    char name[NAME_BYTES];
    begin(annotation_from_fortran(name, text, length), "", 0, HERE);
}

EXPORT void waitline_end_(const char *text, size_t length)
{
    char name[NAME_BYTES];
    end(annotation_from_fortran(name, text, length), HERE);
}

EXPORT void waitline_pause_(void)
{
    waitline_set_paused(true);
}

EXPORT void waitline_resume_(void)
{
    waitline_set_paused(false);
}

OTHER_SPELLINGS(waitline_begin);
OTHER_SPELLINGS(waitline_end);
OTHER_SPELLINGS(waitline_pause);
OTHER_SPELLINGS(waitline_resume);
