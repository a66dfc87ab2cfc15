#include "analyzer/match/thread_locks.h"

#include "analyzer/match/links.h"
#include "analyzer/match/lock_turns.h"
#include "analyzer/match/waiting.h"

static void match_lock(const struct matching_job *job, struct merge *merge)
{
    struct call last = {.location = NO_ID}; /* the holder's latest call on the lock */
    bool is_released = false;
    int64_t taken = 0;
    __attribute__((cleanup(lock_turns_deinit))) struct lock_turns turns;
    lock_turns_init(&turns);
    for (uint64_t lock = merge->record->group; merge_is_in(merge, lock); merge_advance(merge)) {
        const struct call *call = &((const struct lock_call *)merge->record)->call;
        bool acquires = merge->record->kind == LOCK_ACQUIRE;
        bool is_by_holder = call->location == last.location || last.location == NO_ID;
        int64_t period_ns = acquires ? lock_turns_note(&turns, call->location, call->enter) : 0;
        if (acquires && !is_by_holder) {
            /* A release may be recorded only after the next acquisition, as OMPT's is. */
            if (!is_released)
                last.enter = last.leave = call->leave;
            waiting_add(job->graph, call, &last, EDGE_ACCESS, METRIC_WAIT_LOCK);
            if (graph_has_links(job->graph) &&
                lock_turn_matters(last.enter - taken, call->enter - last.enter, period_ns))
                link_calls(job, &last, call, LINK_LOCK);
        }
        if (acquires || is_by_holder) {
            last = *call;
            is_released = !acquires;
            taken = acquires ? call->leave : taken;
        }
    }
}

void match_thread_locks(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->draft->lock_calls, rank, READ_LAST_TIME);
    while (merge.record)
        match_lock(job, &merge);
    merge_deinit(&merge);
}
