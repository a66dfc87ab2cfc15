#include "runtime/core/emit.h"

#include "runtime/core/buffer.h"
#include "runtime/core/clock.h"
#include "runtime/core/stack.h"
#include "runtime/format/conventions.h"

static void use_chunk(struct thread *thread, struct chunk *chunk, uint32_t *cursor)
{
    thread->cursor = cursor;
    thread->cursor_limit = chunk->words + CHUNK_WORDS - EVENT_MAX_WORDS;
    thread->polls.count = 0;
}

/* The flush is a region of its own in the profile, so that no function is charged for it. */
static void note_flush(struct thread *thread)
{
    uint64_t now = clock_ticks();
    if (now <= thread->record->last_ticks)
        return;
    uint64_t ticks = now - thread->record->last_ticks;
    emit_unchecked(thread, &(struct event){.kind = EVENT_FLUSH, .ticks = ticks}, 0);
    thread->record->last_ticks = now;
    struct region *region = region_named(REGION_FLUSH, 0, FLUSH_REGION_NAME, "", 0);
    struct node_record *node = region ? stack_child(thread, thread->top->node, region) : NULL;
    if (node) {
        node->totals[0].visits++;
        node->totals[0].ticks += ticks;
    }
}

static void change_chunk(struct thread *thread)
{
    bool flushed = false;
    if (!thread->paused)
        thread->chunk = buffer_exchange(thread->chunk, &flushed);
    struct chunk *chunk = thread->chunk && !thread->paused ? thread->chunk : thread->scratch;
    if (chunk != thread->scratch) {
        chunk->sequence = thread->record->chunks;
        chunk->start_ticks = thread->record->last_ticks;
        STORE(chunk->owner, thread->record->id + 1);
        STORE(thread->record->chunks, chunk->sequence + 1);
    }
    use_chunk(thread, chunk, chunk->words);
    thread->unwritten_ticks = 0;
    if (flushed)
        note_flush(thread);
}

void emit_start(struct thread *thread)
{
    change_chunk(thread);
}

RARE void emit_make_room(struct thread *thread)
{
    if (thread->cursor <= thread->cursor_limit && thread->unwritten_ticks >= EVENT_DELTA_LIMIT) {
        emit_unchecked(thread, &(struct event){.kind = EVENT_GAP, .ticks = thread->unwritten_ticks},
                       0);
        thread->unwritten_ticks = 0;
    }
    if (thread->cursor > thread->cursor_limit) {
        int kept_errno = errno;
        change_chunk(thread);
        errno = kept_errno;
    }
}

void emit_hold(struct thread *thread)
{
    thread->held_cursor = thread->cursor;
    thread->held_ticks = thread->record->last_ticks;
    use_chunk(thread, thread->scratch, thread->scratch->words);
}

void emit_continue(struct thread *thread)
{
    use_chunk(thread, thread->chunk ? thread->chunk : thread->scratch, thread->held_cursor);
    thread->unwritten_ticks = thread->record->last_ticks - thread->held_ticks;
}
