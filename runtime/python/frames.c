#include "runtime/python/frames.h"

#include <pthread.h>

#include "runtime/core/peek.h"
#include "runtime/core/shelter.h"
#include "runtime/python/interpreter.h"

enum {
    MOST_SEEN = 10000,
    MOST_STEPS = 4 * MOST_SEEN,
    MOST_LISTED = 4096,
    FIRST_MARKER_OWNER = 3, /* the owners before it are a thread, a generator and a frame object */
    REFERENCE_TAGS = 3,     /* from 3.14, in the low bits of a frame's pointer to its code */
};

static struct seen_frame *seen_at(struct python_frames *frames, size_t index)
{
    return &frames
                ->seen[index < LENGTH(frames->seen) ? index
                                                    : FRAMES_AT_AN_END + index % FRAMES_AT_AN_END];
}

/* The frames since the last call of the loop are that call's. */
static void close_group(struct python_frames *frames, size_t *grouped, uintptr_t position)
{
    while (*grouped < frames->seen_count)
        seen_at(frames, (*grouped)++)->position = position;
}

static void follow_links(struct python_frames *frames)
{
    const struct python_layout *layout = &python.layout;
    struct reader *reader = &frames->reader;
    uintptr_t call =
        layout->thread_call ? reader_get(reader, frames->state + layout->thread_call) : 0;
    uintptr_t frame = reader_get(reader, layout->thread_frame ? frames->state + layout->thread_frame
                                                              : call + layout->call_frame);
    size_t grouped = 0;
    frames->seen_count = 0;
    for (int steps = 0; frame && steps < MOST_STEPS && frames->seen_count <= MOST_SEEN; steps++) {
        uint8_t mark =
            layout->frame_mark ? (uint8_t)reader_get(reader, frame + layout->frame_mark) : 1;
        if (layout->grouping == GROUPS_BY_MARKERS && mark >= FIRST_MARKER_OWNER)
            close_group(frames, &grouped, frame);
        else
            seen_at(frames, frames->seen_count++)->address = frame;
        if (layout->grouping != GROUPS_BY_MARKERS && call && mark) {
            close_group(frames, &grouped, call);
            call = reader_get(reader, call + layout->call_previous);
        }
        frame = reader->has_failed ? 0 : reader_get(reader, frame + layout->frame_previous);
    }
    frames->is_cut = frame != 0;
    close_group(frames, &grouped, call);
}

static void list_lines(struct python_frames *frames, size_t first, size_t end)
{
    const struct python_layout *layout = &python.layout;
    struct reader *reader = &frames->reader;
    for (size_t index = first; index < end; index++) {
        const struct seen_frame *seen = seen_at(frames, index);
        uintptr_t code =
            reader_get(reader, seen->address + layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
        struct python_line *line =
            code_line(&frames->codes, reader, code,
                      reader_get(reader, seen->address + layout->frame_instruction));
        if (line)
            frames->list[frames->count++] = (struct python_frame){line, seen->position};
    }
}

/* A frame's line costs far more than its link, so only those that are kept get one. */
static void walk(struct python_frames *frames)
{
    struct reader *reader = &frames->reader;
    reader->has_failed = false;
    frames->count = 0;
    if (!frames->state ||
        reader_get(reader, frames->state + python.layout.thread_id) != frames->thread_id)
        return;
    follow_links(frames);
    bool has_gap = frames->seen_count > LENGTH(frames->seen);
    list_lines(frames, 0, has_gap ? FRAMES_AT_AN_END : frames->seen_count);
    frames->inner_count = frames->count;
    if (has_gap)
        frames->list[frames->count++] =
            (struct python_frame){NULL, seen_at(frames, FRAMES_AT_AN_END - 1)->position};
    if (has_gap && !frames->is_cut)
        list_lines(frames, frames->seen_count - FRAMES_AT_AN_END, frames->seen_count);
    frames->count = reader->has_failed ? 0 : frames->count;
}

static uintptr_t peek_word(uintptr_t address)
{
    uintptr_t word;
    return peek(&word, address, sizeof word) ? word : 0;
}

/* The first that was made is the last in the list. The others come and go with their states. */
static uintptr_t main_interpreter(void)
{
    uintptr_t interpreter = peek_word(python.runtime + python.layout.runtime_interpreters);
    uintptr_t next;
    for (int steps = 0; interpreter && steps < MOST_LISTED &&
                        (next = peek_word(interpreter + python.layout.interpreter_next));
         steps++)
        interpreter = next;
    return interpreter;
}

/*
 * Other threads change the list meanwhile. Before 3.12 a thread that is still to start has its
 * maker's id, but no frames.
 */
static void search(struct python_frames *frames)
{
    const struct python_layout *layout = &python.layout;
    uintptr_t interpreter = main_interpreter();
    uintptr_t state = interpreter ? peek_word(interpreter + layout->interpreter_threads) : 0;
    for (int steps = 0; state && steps < MOST_LISTED; steps++) {
        if (peek_word(state + layout->thread_id) == frames->thread_id) {
            frames->state = state;
            reader_reset(&frames->reader);
            walk(frames);
            if (frames->count)
                return;
        }
        state = peek_word(state + layout->thread_next);
    }
    frames->state = 0;
}

/*
 * At its end the interpreter frees the frames of threads that still run. So only the main thread of
 * `python`, which ends it, may read in place. At rest its pointers are those that the interpreter
 * will follow itself, and a page that they lead to needs no second check.
 */
void python_frames_read(struct python_frames *frames, bool is_at_rest)
{
    uintptr_t id = (uintptr_t)pthread_self();
    if (UNLIKELY(frames->thread_id != id)) {
        frames->state = 0;
        reader_init(&frames->reader, !python.is_program || SYS(gettid) != SYS(getpid));
        frames->thread_id = id;
    }
    bool is_ending = LOAD(*(const uintptr_t *)(python.runtime + python.layout.runtime_finalizing));
    frames->count = 0;
    if (is_ending && reader_copies(&frames->reader))
        return;
    if (!is_at_rest || is_ending || reader_copies(&frames->reader))
        reader_reset(&frames->reader);
    walk(frames);
    if (UNLIKELY(!frames->count))
        SHELTERED(search, frames);
}
