#include "analyzer/match/epochs.h"

#include "analyzer/match/links.h"
#include "analyzer/match/waiting.h"

enum { STEPS = ROLE_WAIT - ROLE_POST + 1 };

/* The kind is its role, and the group its window and ranks. The order is by epoch, then by role. */
struct epoch_call {
    struct record_head head;
    struct call call;
};

void epochs_add(const struct matching_job *job, const struct epoch *epoch, enum wait_role role,
                const struct call *call)
{
    uint64_t group = mix_key(pair_key(epoch->origin, epoch->target), epoch->window);
    uint64_t order = epoch->number * STEPS + (role == ROLE_NONE ? ROLE_START : role) - ROLE_POST;
    struct epoch_call *record = shuffle_add(
        job->epoch_calls, sizeof *record,
        (struct record_head){epoch->origin, 0, role, group, (int64_t)(order & INT64_MAX)});
    record->call = *call;
}

/* A transfer that began after the post needs no link: the start or the complete has one. */
static void depend(const struct matching_job *job, const struct epoch_call *record,
                   const struct call *source)
{
    if (source->enter == NO_TIME || source->location == record->call.location)
        return;
    bool has_waited =
        waiting_add(job->graph, &record->call, source, EDGE_ACCESS, METRIC_WAIT_EPOCH);
    if (graph_has_links(job->graph) && (has_waited || record->head.kind != ROLE_NONE))
        link_calls(job, source, &record->call, LINK_MESSAGE);
}

static void match_epoch(const struct matching_job *job, struct merge *merge)
{
    uint64_t group = merge->record->group;
    int64_t number = merge->record->order / STEPS;
    struct call post = {.enter = NO_TIME};
    struct call complete = {.enter = NO_TIME};
    for (; merge_is_in(merge, group) && merge->record->order / STEPS == number;
         merge_advance(merge)) {
        const struct epoch_call *record = (const void *)merge->record;
        if (record->head.kind == ROLE_POST)
            post = record->call;
        else
            depend(job, record, record->head.kind == ROLE_WAIT ? &complete : &post);
        if (record->head.kind == ROLE_COMPLETE)
            complete = record->call;
    }
}

void match_epochs(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->epoch_calls, rank, READ_LAST_TIME);
    while (merge.record)
        match_epoch(job, &merge);
    merge_deinit(&merge);
}
