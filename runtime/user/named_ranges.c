/* The exports are what Score-P's macros, WAITLINE_SCOPE and the Python module call. */
#include "runtime/user/named_ranges.h"

#include "runtime/core/process.h"
#include "runtime/core/ranges.h"
#include "runtime/core/recording.h"
#include "runtime/core/stack.h"
#include "runtime/system/clock.h"

/* As in scorep/SCOREP_User.h. */
enum { TYPE_DYNAMIC = 4, TYPE_PHASE = 8 };

static uint32_t flags_of(int type)
{
    return (type & TYPE_DYNAMIC ? REGION_DYNAMIC : 0) | (type & TYPE_PHASE ? REGION_PHASE : 0);
}

static struct region *region_of(struct thread *thread, uintptr_t *handle,
                                struct annotation annotation)
{
    uintptr_t key = LOAD(*handle);
    struct region *region = key ? annotation_find(thread, key) : NULL;
    if (region)
        return region;
    annotation.flags |= REGION_RANGE;
    if ((region = annotation_region(thread, &annotation)))
        STORE(*handle, annotation_key(annotation.name));
    return region;
}

static void define(uintptr_t *handle, struct annotation annotation, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    region_of(thread, handle, annotation);
    thread_release(thread);
}

void named_range_begin(uintptr_t *handle, struct annotation annotation, uintptr_t position)
{
    struct thread *thread = thread_acquire(position);
    if (!thread)
        return;
    uintptr_t unkept = 0;
    handle = handle ? handle : &unkept;
    struct region *region = region_of(thread, handle, annotation);
    annotation_enter(thread, region, LOAD(*handle) | RANGE_TOKEN, position);
    thread_release(thread);
}

void named_range_end(uintptr_t handle, const char *name, uintptr_t position)
{
    name = name && *name ? name : NULL;
    struct thread *thread = name || handle ? thread_acquire(position) : NULL;
    if (!thread)
        return;
    uintptr_t token = (name ? annotation_key(name) : handle) | RANGE_TOKEN;
    stack_check(thread, position);
    if (!ranges_end(thread, token, clock_ticks()))
        annotation_note_stray_end(thread, token, name);
    thread_release(thread);
}

EXPORT void waitline_range_define(uintptr_t *handle, const char *name, int type, const char *file,
                                  int line)
{
    define(handle, (struct annotation){name, file, line, flags_of(type)}, HERE);
}

EXPORT void waitline_range_begin(uintptr_t *handle, const char *name, int type, const char *file,
                                 int line)
{
    named_range_begin(handle, (struct annotation){name, file, line, flags_of(type)}, HERE);
}

EXPORT void waitline_range_end(uintptr_t handle, const char *name)
{
    named_range_end(handle, name, HERE);
}

EXPORT int waitline_is_recording(void)
{
    return process_is_recording() && !recording_is_paused();
}

/* For Fortran. The names are short, so that no line grows past its limit when a macro expands. */

static struct annotation from_fortran(char name[NAME_BYTES], const char *text, size_t length,
                                      const int *type)
{
    return (struct annotation){annotation_from_fortran(name, text, length),
                               .flags = flags_of(*type)};
}

EXPORT void waitline_d_(uintptr_t *handle, const char *text, const int *type, size_t length)
{
    char name[NAME_BYTES];
    define(handle, from_fortran(name, text, length, type), HERE);
}

EXPORT void waitline_b_(uintptr_t *handle, const char *text, const int *type, size_t length)
{
    char name[NAME_BYTES];
    named_range_begin(handle, from_fortran(name, text, length, type), HERE);
}

EXPORT void waitline_bh_(uintptr_t *handle)
{
    named_range_begin(handle, (struct annotation){0}, HERE);
}

EXPORT void waitline_bn_(const char *text, const int *type, size_t length)
{
    char name[NAME_BYTES];
    named_range_begin(NULL, from_fortran(name, text, length, type), HERE);
}

EXPORT void waitline_e_(const uintptr_t *handle)
{
    named_range_end(*handle, NULL, HERE);
}

EXPORT void waitline_en_(const char *text, size_t length)
{
    char name[NAME_BYTES];
    named_range_end(0, annotation_from_fortran(name, text, length), HERE);
}

/* The answer is an integer or a logical of any kind, whose first byte is its lowest. */
EXPORT void waitline_r_(char *answer, const int *bytes)
{
    for (int index = 0; index < *bytes; index++)
        answer[index] = (char)(index == 0 && waitline_is_recording());
}

OTHER_SPELLINGS(waitline_d);
OTHER_SPELLINGS(waitline_b);
OTHER_SPELLINGS(waitline_bh);
OTHER_SPELLINGS(waitline_bn);
OTHER_SPELLINGS(waitline_e);
OTHER_SPELLINGS(waitline_en);
OTHER_SPELLINGS(waitline_r);
