#include "runtime/core/emit.h"

#include "runtime/core/shelter.h"
#include "runtime/core/stack.h"
#include "runtime/format/conventions.h"
#include "runtime/system/clock.h"

void emit_checkpoint(struct thread *thread)
{
    thread->checkpoint = (struct checkpoint){thread->cursor, thread->top - thread->frames,
                                             thread->record->last_ticks - thread->unwritten_ticks};
}

struct checkpoint emit_reread(struct thread *thread)
{
    struct checkpoint reached = thread->checkpoint;
    for (struct event event = {0}; reached.cursor < thread->cursor;
         reached.cursor += event_words(event.kind)) {
        event.kind = *reached.cursor & ((1 << EVENT_KIND_BITS) - 1);
        event_decode_fields(reached.cursor + 1, &event);
        reached.ticks =
            event_end_ticks(&event, reached.ticks + (*reached.cursor >> EVENT_KIND_BITS));
        reached.depth += event.kind == EVENT_ENTER || event.kind == EVENT_REENTER;
        reached.depth -= event.kind == EVENT_LEAVE;
    }
    /* An event may have been written without being counted. */
    for (size_t index = 0; thread->cursor <= thread->cursor_limit && index < EVENT_MAX_WORDS;
         index++)
        thread->cursor[index] = 0;
    thread->checkpoint = reached;
    return reached;
}

static void use_chunk(struct thread *thread, struct chunk *chunk, uint32_t *cursor)
{
    thread->cursor = cursor;
    thread->cursor_limit = chunk->words + CHUNK_WORDS - EVENT_MAX_WORDS;
    thread->polls.count = 0;
}

/* The events at hand may be older than the stall: those of an MPI call are written after it. */
static void note_stall(struct thread *thread, enum stall_kind kind, uint64_t start_ticks)
{
    thread->stall.end_ticks = clock_ticks();
    thread->stall.ticks[kind] += thread->stall.end_ticks - start_ticks;
    __atomic_fetch_or(&thread->attention, ATTENTION_STALLED, __ATOMIC_RELAXED);
}

static void change_chunk(struct thread *thread)
{
    uint64_t start_ticks = clock_ticks();
    enum stall_kind stall;
    struct chunk *chunk = thread->chunk = buffer_exchange(thread->chunk, &stall);
    if (chunk) {
        chunk->sequence = thread->record->chunks;
        chunk->start_ticks = thread->record->last_ticks;
        STORE(chunk->owner, thread->record->id + 1);
        STORE(thread->record->chunks, chunk->sequence + 1);
    }
    chunk = chunk ? chunk : thread->scratch;
    use_chunk(thread, chunk, chunk->words);
    thread->unwritten_ticks = 0;
    emit_checkpoint(thread);
    if (stall != STALL_NONE)
        note_stall(thread, stall, start_ticks);
}

void emit_start(struct thread *thread)
{
    change_chunk(thread);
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
    if (thread->chunk && !thread->paused) {
        SHELTERED(change_chunk, thread);
    } else {
        use_chunk(thread, thread->scratch, thread->scratch->words);
        thread->unwritten_ticks = 0;
    }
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
    use_chunk(thread, thread->scratch, thread->scratch->words);
}

void emit_continue(struct thread *thread)
{
    use_chunk(thread, thread->chunk ? thread->chunk : thread->scratch, thread->held_cursor);
    thread->unwritten_ticks = thread->record->last_ticks - thread->held_ticks;
}
