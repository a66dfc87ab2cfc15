#include "runtime/core/polls.h"

#include "runtime/core/stack.h"

static struct poll_kind *find_kind(struct thread *thread, const struct region *region)
{
    struct poll_run *run = &thread->polls;
    if (!polls_are_running(thread))
        run->count = 0;
    for (size_t index = 0; index < run->count; index++)
        if (run->kinds[index].region->callee == region->callee)
            return &run->kinds[index];
    return NULL;
}

struct region *polls_region(struct thread *thread, struct region *region)
{
    const struct poll_kind *kind = find_kind(thread, region);
    return kind ? kind->region : region;
}

static struct poll_kind *add_kind(struct thread *thread, struct node_record *node,
                                  struct region *region)
{
    struct poll_run *run = &thread->polls;
    if (run->count == MAX_POLL_KINDS)
        run->count = 0;
    struct poll_kind *kind = &run->kinds[run->count++];
    *kind = (struct poll_kind){
        .region = region,
        .fields = thread->cursor + 1,
        .event = {.kind = EVENT_POLLS, .region = node->region},
    };
    emit_unchecked(thread, &(struct event){.kind = EVENT_POLLS, .region = node->region}, 0);
    run->end = thread->cursor;
    run->caller = thread->top->node;
    if (!thread->paused) {
        node->buffer_bytes += event_buffer_bytes(EVENT_POLLS);
        node->otf2_bytes += event_layouts[EVENT_POLLS].otf2_bytes + visit_otf2_bytes(node->region);
    }
    return kind;
}

ALWAYS_INLINE void add(struct thread *thread, struct region *region, uint64_t visits,
                       uint64_t start_ticks, uint64_t end_ticks)
{
    struct node_record *node = stack_child(thread, thread->top->node, region);
    if (!node)
        return;
    if (thread->cursor > thread->cursor_limit)
        emit_make_room(thread);
    struct thread_record *record = thread->record;
    thread_advance(thread, start_ticks);
    uint64_t ticks = end_ticks > record->last_ticks ? end_ticks - record->last_ticks : 0;
    record->last_ticks += ticks;
    record->polled_ticks = record->last_ticks;
    record->polling_node = node->id;
    thread->unwritten_ticks = 0;
    node->totals[thread->paused].visits += visits;
    node->totals[thread->paused].ticks += ticks;
    node->merged_visits += thread->paused ? 0 : visits;

    struct poll_kind *kind = find_kind(thread, region);
    if (!kind)
        kind = add_kind(thread, node, region);
    kind->event.count += visits;
    kind->event.ticks += ticks;

    /* In the trace the run's polls stand back to back, and end when the last of them did. */
    uint64_t end = record->last_ticks;
    for (size_t index = thread->polls.count; index-- > 0;) {
        struct event event = thread->polls.kinds[index].event;
        event.kind = EVENT_POLLS;
        event.end_ticks = end;
        event_encode_fields(thread->polls.kinds[index].fields, &event);
        end -= event.ticks;
    }
}

void polls_add(struct thread *thread, struct region *region, uint64_t start_ticks,
               uint64_t end_ticks)
{
    add(thread, region, 1, start_ticks, end_ticks);
}

void polls_add_time(struct thread *thread, struct region *region, uint64_t start_ticks,
                    uint64_t end_ticks)
{
    add(thread, region, 0, start_ticks, end_ticks);
}
