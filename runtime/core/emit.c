#include "runtime/core/emit.h"

#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/format/conventions.h"
#include "runtime/system/clock.h"

/*
 * A thread takes several chunks at once, which saves visits to the shelter; but so few that what
 * it leaves unused hardly counts.
 */
enum { MOST_CHUNKS_AT_ONCE = 16, USED_PER_SPARE_CHUNK = 128 };

/* Chunks are aligned to their size. A cursor may stand at the very end of one. */
static struct chunk *chunk_of(const uint32_t *cursor)
{
    return (struct chunk *)((uintptr_t)(cursor - 1) & -(uintptr_t)CHUNK_BYTES);
}

static void move_to(struct thread *thread, uint32_t *cursor)
{
    STORE(thread->cursor, cursor);
    STORE(thread->cursor_limit, chunk_of(cursor)->words + CHUNK_WORDS - EVENT_MAX_WORDS);
    thread->polls.count = 0;
}

static void begin_chunk(struct thread *thread, struct chunk *chunk)
{
    chunk->start_ticks = thread->record->last_ticks;
    move_to(thread, chunk->words);
    thread->unwritten_ticks = 0;
}

void emit_checkpoint(struct thread *thread)
{
    thread->checkpoint = (struct checkpoint){thread->cursor, thread->top - thread->frames,
                                             thread->record->last_ticks - thread->unwritten_ticks};
}

struct checkpoint emit_reread(struct thread *thread)
{
    struct checkpoint reached = thread->checkpoint;
    while (reached.cursor < thread->cursor) {
        const struct chunk *chunk = chunk_of(reached.cursor);
        if (reached.cursor == chunk->words + CHUNK_WORDS || !*reached.cursor) {
            reached.cursor = chunk[1].words;
            reached.ticks = chunk[1].start_ticks;
            continue;
        }
        struct event event = {0};
        event.kind = *reached.cursor & ((1 << EVENT_KIND_BITS) - 1);
        event_decode_fields(reached.cursor + 1, &event);
        reached.ticks =
            event_end_ticks(&event, reached.ticks + (*reached.cursor >> EVENT_KIND_BITS));
        reached.depth += event.kind == EVENT_ENTER || event.kind == EVENT_REENTER;
        reached.depth -= event.kind == EVENT_LEAVE;
        reached.cursor += event_words(event.kind);
    }
    move_to(thread, thread->cursor);
    /* An event may have been written without being counted. */
    for (size_t index = 0; thread->cursor <= thread->cursor_limit && index < EVENT_MAX_WORDS;
         index++)
        thread->cursor[index] = 0;
    thread->checkpoint = reached;
    return reached;
}

/* The events at hand may be older than the stall: those of an MPI call are written after it. */
static void note_stall(struct thread *thread, enum stall_kind kind, uint64_t start_ticks)
{
    thread->stall.end_ticks = clock_ticks();
    thread->stall.ticks[kind] += thread->stall.end_ticks - start_ticks;
    __atomic_fetch_or(&thread->attention, ATTENTION_STALLED, __ATOMIC_RELAXED);
}

static void change_chunks(struct thread *thread)
{
    uint64_t start_ticks = clock_ticks();
    enum stall_kind stall;
    size_t wanted = 1 + thread->record->chunks / USED_PER_SPARE_CHUNK;
    struct chunks_run run = thread->chunks = buffer_exchange(
        thread->chunks, wanted < MOST_CHUNKS_AT_ONCE ? wanted : MOST_CHUNKS_AT_ONCE, &stall);
    begin_chunk(thread, run.first ? run.first : thread->scratch);
    for (size_t index = 0; run.first && index < run.count; index++) {
        run.first[index].sequence = thread->record->chunks;
        STORE(run.first[index].owner, thread->record->id + 1);
        STORE(thread->record->chunks, thread->record->chunks + 1);
    }
    emit_checkpoint(thread);
    if (stall != STALL_NONE)
        note_stall(thread, stall, start_ticks);
}

void emit_start(struct thread *thread)
{
    change_chunks(thread);
    thread->stall = (struct stall){0};
}

RARE void emit_make_room(struct thread *thread)
{
    if (thread->cursor <= thread->cursor_limit && thread->unwritten_ticks >= EVENT_DELTA_LIMIT) {
        emit_unchecked(thread, &(struct event){.kind = EVENT_GAP, .ticks = thread->unwritten_ticks},
                       0);
        thread->unwritten_ticks = 0;
    }
    if (thread->cursor <= thread->cursor_limit)
        return;
    struct chunk *next = chunk_of(thread->cursor) + 1;
    if (!thread->chunks.first || thread->paused)
        begin_chunk(thread, thread->scratch);
    else if (next < thread->chunks.first + thread->chunks.count)
        begin_chunk(thread, next);
    else
        SHELTERED(change_chunks, thread);
}

static void charge_flush(struct thread *thread, uint64_t ticks)
{
    emit_uncounted(thread, &(struct event){.kind = EVENT_FLUSH, .ticks = ticks});
    thread->record->last_ticks += ticks;
    struct region *region = region_named(REGION_FLUSH, 0, FLUSH_REGION_NAME, "", 0);
    struct node_record *node = region ? stack_child(thread, thread->top->node, region) : NULL;
    if (node) {
        node->totals[0].visits++;
        node->totals[0].ticks += ticks;
    }
}

static void charge_growth(struct thread *thread, uint64_t ticks)
{
    struct region *region = region_named(REGION_FLUSH, 0, GROWTH_REGION_NAME, "", 0);
    struct node_record *node = region ? stack_child(thread, thread->top->node, region) : NULL;
    /* As no visit: the counts of calls are the program's alone. */
    if (!stack_push(thread, EVENT_REENTER, (struct frame){node, region}))
        return;
    thread_advance(thread, thread->record->last_ticks + ticks);
    stack_leave(thread);
}

/* Each stall is a region of its own, so that no function is charged for it. */
static void settle(struct thread *thread)
{
    struct stall stall = thread->stall;
    thread->stall = (struct stall){0};
    if (stall.end_ticks <= thread->record->last_ticks)
        return;
    thread_advance(thread, stall.end_ticks - stall.ticks[STALL_GROWTH] - stall.ticks[STALL_FLUSH]);
    for (enum stall_kind kind = STALL_GROWTH; kind <= STALL_FLUSH; kind++) {
        uint64_t left = stall.end_ticks - thread->record->last_ticks;
        uint64_t ticks = stall.ticks[kind] < left ? stall.ticks[kind] : left;
        if (ticks && kind == STALL_GROWTH)
            charge_growth(thread, ticks);
        else if (ticks)
            charge_flush(thread, ticks);
    }
}

RARE void emit_settle(struct thread *thread)
{
    if (thread->stall.end_ticks)
        SHELTERED(settle, thread);
}

void emit_hold(struct thread *thread)
{
    thread->held_cursor = thread->cursor;
    thread->held_ticks = thread->record->last_ticks;
    thread->stall = (struct stall){0};
    move_to(thread, thread->scratch->words);
}

void emit_continue(struct thread *thread)
{
    move_to(thread, thread->held_cursor);
    thread->unwritten_ticks = thread->record->last_ticks - thread->held_ticks;
}
