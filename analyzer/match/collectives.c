#include "analyzer/match/collectives.h"

#include <stdlib.h>

#include "analyzer/match/links.h"
#include "analyzer/match/progress.h"
#include "analyzer/match/waiting.h"
#include "runtime/support/lookup.h"

void number_collectives(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    const struct trace *trace = job->run->trace;
    struct merge merge;
    merge_init(&merge, job->draft->unnumbered_parts, rank, READ_LAST_TIME);
    while (merge.record) {
        uint64_t comm = merge.record->group;
        const struct comm *known = trace_comm(trace, comm);
        uint32_t size = known ? comm_size(known) : trace->rank_count;
        for (uint64_t number = 0; merge_is_in(&merge, comm); merge_advance(&merge)) {
            const struct collective_part *member = (const void *)merge.record;
            struct record_head header = member->head;
            if (header.kind == PATTERN_UNSEEN) {
                number += member->count;
                continue;
            }
            header.rank = meeting_rank(trace, comm, size, number);
            header.order = (int64_t)number++;
            struct record_head *copy = shuffle_add(job->draft->numbered_parts, header.size, header);
            memcpy(copy + 1, merge.record + 1, header.size - sizeof header);
        }
    }
    merge_deinit(&merge);
}

static bool synchronises_all(const struct instance *instance, const struct member *member)
{
    return !member->part->is_nonblocking &&
           (instance->pattern == PATTERN_BARRIER || instance->pattern == PATTERN_NXN ||
            instance->pattern == PATTERN_TEAM_BARRIER);
}

/* `member` waits until `cause` begins. The critical path goes on at `last`, which may be NULL. */
static void wait_for(struct instance *instance, const struct member *member, enum metric metric,
                     const struct member *cause, const struct member *last)
{
    const struct matching_job *job = instance->job;
    const struct collective_part *own = member->part;
    if (!cause || cause == member)
        return;
    bool must_wait = instance->pattern != PATTERN_FINALIZE;
    instance->violations += must_wait && member->end < cause->begin;
    if (job->survey) {
        if (must_wait)
            alignment_note_order(job->survey, cause->part, own);
        return;
    }
    int64_t from = own->is_nonblocking ? own->call.enter : own->begin;
    int64_t aligned_from = clocks_aligned(job->graph->clocks, own->call.location, from);
    int64_t ns = MIN(cause->begin - aligned_from, own->end - from) -
                 (instance->pattern == PATTERN_TEAM_BARRIER ? own->busy_ns : 0);
    bool jumps = last && last->begin > aligned_from;
    if (ns <= 0 && !jumps)
        return;
    const struct collective_part *other = (jumps ? last : cause)->part;
    struct edge *edge = graph_add_edge(job->graph, &own->call, EDGE_COLLECTIVE, sizeof *edge);
    *edge = (struct edge){
        .head = edge->head,
        .ready = cause->begin,
        .wait_ns = MAX(ns, 0),
        .node = own->call.node,
        .metric = metric,
        .is_wait = true,
        .synchronises_all = synchronises_all(instance, member),
        .leave = own->call.leave,
        .until = jumps ? MIN(from + last->begin - aligned_from, own->end) : NO_TIME,
        .source = other->is_nonblocking ? (struct call){other->begin, other->begin,
                                                        other->start_node, other->call.location}
                                        : other->call,
    };
    if (own->is_nonblocking)
        progress_note_wait(job, &own->call, STALL_WAIT, MAX(from + edge->wait_ns, edge->until));
}

/* The one of the two that enters the call that completes a non-blocking collective later. */
static const struct member *later_to_complete(const struct instance *instance,
                                              const struct member *best,
                                              const struct member *member)
{
    const struct graph *graph = instance->job->graph;
    if (!member->part->is_nonblocking)
        return NULL;
    return !best || graph_enter(graph, &member->part->call) > graph_enter(graph, &best->part->call)
               ? member
               : best;
}

/* `partner` may be NULL. */
static void wait_for_progress(const struct instance *instance, const struct member *member,
                              const struct member *partner)
{
    const struct matching_job *job = instance->job;
    const struct call *call = &member->part->call;
    if (partner && member->part->is_nonblocking && !job->survey &&
        progress_is_late(job->graph, call, call->enter, &partner->part->call))
        progress_note_partner(job, call, STALL_MEMBER, &partner->part->call);
}

static const struct member *later(const struct member *best, const struct member *member)
{
    return !best || member->begin > best->begin ? member : best;
}

static void note_exits(const struct instance *instance, const struct member *member,
                       int64_t cost_ns)
{
    const struct collective_part *own = member->part;
    const struct collective_part *first = instance->members[0].part;
    struct alignment *survey = instance->job->survey;
    if (instance->pattern == PATTERN_NXN &&
        !(own->sends && own->receives && first->sends && first->receives))
        return;
    alignment_note_meeting(survey, own, first, cost_ns);
}

static void add_completion(const struct instance *instance, const struct member *member,
                           int64_t since)
{
    if (member->end <= since)
        return;
    const struct call *call = &member->part->call;
    struct inner_span *span =
        graph_add_edge(instance->job->graph, call, EDGE_COMPLETION, sizeof *span);
    *span = (struct inner_span){span->head, member->part->end, member->end - since, call->node,
                                instance->pattern == PATTERN_NXN ? METRIC_NXN_COMPLETION
                                                                 : METRIC_BARRIER_COMPLETION};
}

/* Everyone waits for the last. */
static void match_all(struct instance *instance, enum metric metric)
{
    const struct matching_job *job = instance->job;
    bool moves_data = instance->pattern == PATTERN_NXN;
    const struct member *lasts[2] = {NULL, NULL};
    const struct member *completers[2] = {NULL, NULL};
    int64_t first_end = INT64_MAX;
    int64_t shortest_ns = INT64_MAX;
    FOR_EACH_MEMBER (member, instance) {
        const struct collective_part *own = member->part;
        if (!moves_data || own->sends) {
            lasts[own->is_remote] = later(lasts[own->is_remote], member);
            completers[own->is_remote] =
                later_to_complete(instance, completers[own->is_remote], member);
        }
        if (!moves_data || (own->sends && own->receives)) {
            first_end = MIN(first_end, member->end);
            shortest_ns = MIN(shortest_ns, own->end - own->begin);
        }
    }
    bool is_inter = instance_is_inter(instance);
    FOR_EACH_MEMBER (member, instance) {
        const struct collective_part *own = member->part;
        const struct member *last = lasts[is_inter && !own->is_remote];
        if (!moves_data || own->receives) {
            wait_for(instance, member, metric, last,
                     instance->pattern == PATTERN_FINALIZE ? NULL : last);
            wait_for_progress(instance, member, completers[is_inter && !own->is_remote]);
        }
        if (!synchronises_all(instance, member))
            continue;
        if (job->survey && !is_inter)
            note_exits(instance, member, shortest_ns);
        if (!job->survey)
            graph_add_synchronisation(job->graph, &own->call, instance->comm);
        if (!job->survey && last && instance->pattern != PATTERN_TEAM_BARRIER &&
            (!moves_data || (own->sends && own->receives)))
            add_completion(instance, member, MAX(first_end, last->begin));
    }
}

/* A library need not make the members wait, so a meeting says nothing about their clocks. */
static void match_meeting(const struct instance *instance, enum metric metric)
{
    struct graph *graph = instance->job->graph;
    if (instance->job->survey)
        return;
    const struct member *last = instance->members;
    int64_t first_end = INT64_MAX;
    FOR_EACH_MEMBER (member, instance) {
        last = later(last, member);
        first_end = MIN(first_end, member->end);
    }
    bool have_all_met = first_end >= last->begin;
    FOR_EACH_MEMBER (member, instance) {
        const struct call *call = &member->part->call;
        struct edge *edge = waiting_add(graph, call, &last->part->call, EDGE_COLLECTIVE, metric);
        if (edge)
            edge->synchronises_all = have_all_met;
        if (have_all_met)
            graph_add_synchronisation(graph, call, instance->comm);
    }
}

static void match_rooted(struct instance *instance)
{
    const struct member *root = instance_root(instance);
    size_t count = 0;
    const struct member *others = root ? instance_partners(instance, root, &count) : NULL;
    const struct member *first = NULL;
    const struct member *last = NULL;
    const struct member *completer = NULL;
    for (size_t index = 0; index < count; index++) {
        const struct member *member = &others[index];
        if (instance->pattern == PATTERN_BROADCAST && member->part->receives) {
            wait_for(instance, member, METRIC_LATE_BROADCAST, root, root);
            wait_for_progress(instance, member, root);
        }
        if (instance->pattern == PATTERN_REDUCE && member != root && member->part->sends) {
            first = !first || member->begin < first->begin ? member : first;
            last = later(last, member);
            completer = later_to_complete(instance, completer, member);
        }
    }
    if (first) {
        wait_for(instance, root, METRIC_EARLY_REDUCE, first, last);
        wait_for_progress(instance, root, completer);
    }
}

static void match_scan(struct instance *instance)
{
    const struct member *last = NULL;
    const struct member *completer = NULL;
    FOR_EACH_MEMBER (member, instance) {
        last = later(last, member);
        completer = later_to_complete(instance, completer, member);
        if (member->part->sends || member->part->receives) {
            wait_for(instance, member, METRIC_EARLY_SCAN, last, NULL);
            wait_for_progress(instance, member, completer);
        }
    }
}

static void match_neighbours(struct instance *instance)
{
    FOR_EACH_MEMBER (member, instance) {
        const struct member *last = NULL;
        const struct member *completer = NULL;
        for (uint32_t index = 0; index < member->part->source_count; index++) {
            if (member->part->sources[index] >= instance->count)
                continue;
            const struct member *source = &instance->members[member->part->sources[index]];
            last = later(last, source);
            completer = later_to_complete(instance, completer, source);
            /* Which of them is the last is not known until the clocks are aligned. */
            if (instance->job->survey && member->part->receives && source->part->sends)
                alignment_note_order(instance->job->survey, source->part, member->part);
        }
        if (member->part->receives) {
            wait_for(instance, member, METRIC_WAIT_NXN, last, last);
            wait_for_progress(instance, member, completer);
        }
    }
}

static int compare_members(const void *left, const void *right)
{
    const struct collective_part *first = ((const struct member *)left)->part;
    const struct collective_part *second = ((const struct member *)right)->part;
    if (first->head.kind == PATTERN_TEAM_BARRIER || first->head.kind == PATTERN_FINALIZE)
        return COMPARE(first->call.location, second->call.location);
    return COMPARE(pair_key(first->is_remote, first->index),
                   pair_key(second->is_remote, second->index));
}

/* Returns false unless all members are there, and agree on what they did. */
static bool assemble(struct instance *instance, const struct batch *batch, GArray *space)
{
    const struct matching_job *job = instance->job;
    instance->comm = batch->records[0]->group;
    instance->pattern = batch->records[0]->kind;
    const struct comm *comm = trace_comm(job->run->trace, instance->comm);
    size_t size = instance->pattern == PATTERN_FINALIZE ? job->run->trace->rank_count
                  : comm                                ? comm_size(comm)
                                                        : 0;
    if (batch->count != size)
        return false;
    if (space->len < size)
        g_array_set_size(space, size);
    instance->members = (struct member *)space->data;
    instance->count = size;
    instance->local_count = 0;
    for (size_t index = 0; index < size; index++) {
        const struct collective_part *part = (const void *)batch->records[index];
        if (part->head.kind != instance->pattern)
            return false;
        instance->local_count += !part->is_remote;
        instance->members[index] = (struct member){
            part, clocks_aligned(job->graph->clocks, part->call.location, part->begin),
            clocks_aligned(job->graph->clocks, part->call.location, part->end)};
    }
    qsort(instance->members, size, sizeof *instance->members, compare_members);
    return true;
}

static void add_memberships(const struct instance *instance)
{
    for (size_t index = 0; index < instance->count; index++) {
        const struct collective_part *part = instance->members[index].part;
        struct membership *membership =
            graph_add_edge(instance->job->graph, &part->call, EDGE_MEMBERSHIP,
                           offsetof(struct membership, part) + part->head.size);
        membership->member_count = instance->count;
        memcpy(&membership->part, part, part->head.size);
    }
}

static void match_instance(struct instance *instance)
{
    static const enum metric metric_of[] = {
        [PATTERN_BARRIER] = METRIC_WAIT_BARRIER,
        [PATTERN_NXN] = METRIC_WAIT_NXN,
        [PATTERN_CREATION] = METRIC_WAIT_CREATE,
        [PATTERN_FILE] = METRIC_WAIT_FILE,
        [PATTERN_FENCE] = METRIC_WAIT_FENCE,
        [PATTERN_FINALIZE] = METRIC_WAIT_FINALIZE,
        [PATTERN_TEAM_BARRIER] = METRIC_OMP_BARRIER_WAIT,
    };
    if (!instance->job->survey && graph_has_links(instance->job->graph))
        link_instance(instance);
    if (instance->pattern == PATTERN_FORK)
        return;
    if (!instance->job->survey && instance->job->graph->parts & GRAPH_MEMBERSHIPS)
        add_memberships(instance);
    if (instance->pattern == PATTERN_BROADCAST || instance->pattern == PATTERN_REDUCE)
        match_rooted(instance);
    else if (instance->pattern == PATTERN_SCAN)
        match_scan(instance);
    else if (instance->pattern == PATTERN_NEIGHBOURS)
        match_neighbours(instance);
    else if (pattern_is_meeting(instance->pattern))
        match_meeting(instance, metric_of[instance->pattern]);
    else
        match_all(instance, metric_of[instance->pattern]);
}

void match_collectives(uint32_t rank, void *data)
{
    const struct matching_job *job = data;
    struct merge merge;
    merge_init(&merge, job->draft->numbered_parts, rank, job_reading(job));
    struct batch batch = {0};
    g_autoptr(GArray) space = g_array_new(false, false, sizeof(struct member));
    struct instance instance = {.job = job};
    uint64_t matched = 0;
    uint64_t partial = 0;
    while (merge.record) {
        merge_take_batch(&merge, &batch);
        bool is_whole = assemble(&instance, &batch, space);
        if (is_whole)
            match_instance(&instance);
        *(is_whole ? &matched : &partial) +=
            instance.pattern != PATTERN_FINALIZE && instance.pattern != PATTERN_FORK;
    }
    batch_deinit(&batch);
    merge_deinit(&merge);
    job_count(job, job->survey ? TALLY_VIOLATIONS : TALLY_VIOLATIONS_LEFT, instance.violations);
    if (!job->survey) {
        job_count(job, TALLY_COLLECTIVES, matched);
        job_count(job, TALLY_PARTIAL_COLLECTIVES, partial);
    }
}
