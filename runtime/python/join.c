#include "runtime/python/join.h"

#include "runtime/core/shelter.h"
#include "runtime/core/state.h"
#include "runtime/python/adoption.h"
#include "runtime/python/frames.h"
#include "runtime/python/interpreter.h"

/* An entry may stand before every native frame. */
enum { MOST_MERGED = MOST_JOINED_NATIVES + MOST_PYTHON_FRAMES, MOST_JOINED = 2 * MOST_MERGED };

struct python_thread {
    struct python_line *import;
    struct python_line *interpreter;
    struct python_line *gap;
    const struct native_frame *natives;
    size_t native_count;
    size_t merged_count;
    struct joined_frame *innermost; /* `joined` is filled from its end */
    struct joined_frame merged[MOST_MERGED];
    struct joined_frame joined[MOST_JOINED];
    struct python_frames frames;
};

static struct python_thread *create(void)
{
    struct python_line *import = python_line_named("import");
    struct python_line *interpreter = python_line_named("(Python interpreter)");
    struct python_line *gap = python_line_named("(frames left out)");
    struct python_thread *own = import && interpreter && gap ? pages_create(sizeof *own) : NULL;
    if (own) {
        own->import = import;
        own->interpreter = interpreter;
        own->gap = gap;
    }
    return own;
}

static bool is_interpreter(const struct native_frame *native)
{
    return native->role == NATIVE_LOOP || native->role == NATIVE_INTERPRETER;
}

/*
 * The threads of a BLAS or of OpenMP have no Python frames to search for. A stack that is cut
 * short, as by code without unwind data, may not reach the interpreter on a thread that is known to
 * it.
 */
static bool may_run_python(const struct python_thread *own)
{
    for (size_t index = 0; index < own->native_count; index++)
        if (is_interpreter(&own->natives[index]))
            return true;
    return own->native_count == MOST_JOINED_NATIVES || own->frames.state;
}

/*
 * Python 3.9 does not tell where its calls of the loop stand, but each runs one frame. One may go
 * unseen, in a part that the compiler has moved away: then what lies between them has no place.
 */
static void match_loops(struct python_thread *own)
{
    struct python_frames *frames = &own->frames;
    size_t loops = 0;
    size_t innermost = own->native_count;
    for (size_t index = 0; index < own->native_count; index++) {
        if (own->natives[index].role != NATIVE_LOOP)
            continue;
        innermost = loops ? innermost : index;
        if (loops < frames->inner_count)
            frames->list[loops].position = own->natives[index].position;
        loops++;
    }
    if (loops != frames->count && own->native_count < MOST_JOINED_NATIVES) {
        own->native_count = innermost;
        for (size_t index = 0; index < frames->count; index++)
            frames->list[index].position = 0;
    }
}

/* What starts a module or a thread says nothing. */
static size_t count_from_own(const struct python_frames *frames)
{
    size_t count = frames->is_cut ? 0 : frames->count;
    while (count && frames->list[count - 1].line->origin != ORIGIN_OWN)
        count--;
    return count ? count : frames->count;
}

static size_t merge_natives(struct python_thread *own, size_t next, uintptr_t limit)
{
    for (; next < own->native_count && own->natives[next].position <= limit; next++)
        if (!is_interpreter(&own->natives[next]) && own->natives[next].role != NATIVE_LEFT_OUT)
            own->merged[own->merged_count++] = (struct joined_frame){NULL, next};
    return next;
}

static void merge(struct python_thread *own)
{
    const struct python_frames *frames = &own->frames;
    size_t count = count_from_own(frames);
    size_t next = 0;
    own->merged_count = 0;
    for (size_t index = 0; index < count; index++) {
        uintptr_t position = frames->list[index].position;
        /* Without one, it is past the last group that was read. */
        if (position || python.layout.grouping == GROUPS_UNMARKED)
            next = merge_natives(own, next, position ? position : UINTPTR_MAX);
        else if (!index)
            while (next < own->native_count && own->natives[next].role != NATIVE_LOOP)
                next = merge_natives(own, next, own->natives[next].position);
        own->merged[own->merged_count++] = (struct joined_frame){frames->list[index].line};
    }
    if (!count || !frames->is_cut)
        merge_natives(own, next, UINTPTR_MAX);
}

static void put(struct python_thread *own, struct joined_frame frame)
{
    *--own->innermost = frame;
}

/*
 * For the native frames from `merged[left - 1]` inwards, which start in a package. The first that
 * Python knows by name is the entry. Returns how many merged frames are left.
 */
static size_t enter_package(struct python_thread *own, size_t left, bool is_brief)
{
    struct python_line *entry = own->natives[own->merged[left - 1].native].entry;
    bool is_named = false;
    size_t end = left;
    for (; end && !own->merged[end - 1].line; end--) {
        const struct native_frame *native = &own->natives[own->merged[end - 1].native];
        if (native->role == NATIVE_METHOD && !is_named) {
            entry = native->entry;
            is_named = true;
            left = end - 1;
        }
    }
    /* NumPy's dispatcher has no name, and leads to a function in Python that has. */
    if (!is_named && end && own->merged[end - 1].line->origin == ORIGIN_PACKAGE)
        return end;
    put(own, (struct joined_frame){entry});
    while (!is_brief && left > end) {
        struct joined_frame frame = own->merged[--left];
        const struct native_frame *native = &own->natives[frame.native];
        put(own, native->role == NATIVE_METHOD ? (struct joined_frame){native->entry} : frame);
    }
    return end;
}

static void note_gap(bool is_cut)
{
    state_add_text(TEXT_NOTICE,
                   is_cut ? "Some Python stacks are more than 10,000 frames deep. They start at "
                            "\"(frames left out)\" and keep their innermost 48, so the functions "
                            "further out lack that time, also in whatif"
                          : "Some Python stacks are more than 96 frames deep. They keep 48 at each "
                            "end, so a function that stands only in between, among the \"(frames "
                            "left out)\", lacks that time, also in whatif");
}

static void tell_of_gap(bool is_cut)
{
    static bool is_told[2];
    if (!LOAD(is_told[is_cut]) && !EXCHANGE(is_told[is_cut], true))
        SHELTERED(note_gap, is_cut);
}

static void simplify(struct python_thread *own, bool is_brief)
{
    own->innermost = own->joined + MOST_JOINED;
    bool is_importing = false;
    for (size_t left = own->merged_count; left;) {
        struct joined_frame frame = own->merged[left - 1];
        is_importing &= !frame.line || frame.line->origin != ORIGIN_OWN;
        if (!is_importing && !frame.line && own->natives[frame.native].entry) {
            left = enter_package(own, left, is_brief);
            continue;
        }
        left--;
        if (is_importing)
            continue;
        if (UNLIKELY(frame.line == own->gap))
            tell_of_gap(own->frames.is_cut);
        is_importing = frame.line && frame.line->origin == ORIGIN_IMPORT;
        put(own, is_importing ? (struct joined_frame){own->import} : frame);
    }
    if (!own->merged_count && may_run_python(own))
        put(own, (struct joined_frame){own->interpreter});
}

struct joined_stack python_join(struct thread *thread, const struct native_frame *natives,
                                size_t count, unsigned options)
{
    if (UNLIKELY(!thread->python) && !(thread->python = SHELTERED(create)))
        return (struct joined_stack){0};
    struct python_thread *own = thread->python;
    own->natives = natives;
    own->native_count = count;
    own->frames.count = 0;
    if (may_run_python(own))
        python_frames_read(&own->frames, options & JOIN_AT_REST);
    if (own->frames.inner_count < own->frames.count)
        own->frames.list[own->frames.inner_count].line = own->gap;
    if (python.layout.grouping == GROUPS_UNMARKED && own->frames.count)
        match_loops(own);
    adopt_package(&own->frames, thread->record->id == 0);
    merge(own);
    simplify(own, options & JOIN_BRIEFLY);
    return (struct joined_stack){own->joined + MOST_JOINED - own->innermost, own->innermost};
}
