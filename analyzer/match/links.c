#include "analyzer/match/links.h"

#include "runtime/support/lookup.h"

static uint32_t rank_at(const struct matching_job *job, uint32_t location)
{
    return trace_location(job->run->trace, location)->rank;
}

static bool joins_programs(const struct matching_job *job, uint32_t first, uint32_t second)
{
    return run_is_coupled(job->run) && run_rank(job->run, rank_at(job, first))->program !=
                                           run_rank(job->run, rank_at(job, second))->program;
}

void link_calls(const struct matching_job *job, const struct call *source, const struct call *call,
                enum link_kind kind)
{
    graph_add_link(
        job->graph, source->location, graph_enter(job->graph, source), call,
        (struct dependence){kind, rank_at(job, source->location) != rank_at(job, call->location),
                            joins_programs(job, source->location, call->location)});
}

void link_message(const struct matching_job *job, const struct message_end *send,
                  const struct message_end *receive)
{
    link_calls(job, &send->start, completing_call(receive), LINK_MESSAGE);
    if (receive->head.kind & END_PROBE || send->head.kind & END_OPEN ||
        receive->start.enter == NO_TIME)
        return;
    const struct call *sending = completing_call(send);
    if (send->head.kind & END_SYNCHRONOUS ||
        graph_enter(job->graph, &receive->start) > graph_enter(job->graph, sending))
        link_calls(job, &receive->start, sending, LINK_POSTING);
}

/* A non-blocking collective is linked twice: from its starting calls, and from its completing. */
struct linker {
    const struct instance *instance;
    struct graph *graph;
    struct dependence dependence;
    uint64_t key;
};

/* A thread that ran tasks in a barrier was not ready to leave it for that long. */
static struct call waiting_part(const struct linker *linker, const struct member *member)
{
    struct call call = member->part->call;
    if (linker->dependence.kind == LINK_TEAM)
        call.enter = MIN(call.enter + member->part->busy_ns, call.leave);
    return call;
}

static int64_t entry_of(const struct linker *linker, const struct member *member)
{
    struct call call = waiting_part(linker, member);
    return member->part->is_nonblocking && linker->dependence.kind != LINK_PROGRESS
               ? member->begin
               : graph_enter(linker->graph, &call);
}

static void link_members(const struct linker *linker, const struct member *source,
                         const struct member *member)
{
    if (source != member)
        graph_add_link(linker->graph, source->part->call.location, entry_of(linker, source),
                       &member->part->call, linker->dependence);
}

static bool gives(const struct instance *instance, const struct member *member)
{
    return instance->pattern != PATTERN_NXN || member->part->sends;
}

static bool takes(const struct instance *instance, const struct member *member)
{
    return instance->pattern != PATTERN_NXN || member->part->receives;
}

/* Makes each of the `takers` depend on all of the `givers`. */
static void link_through_hub(struct linker *linker, const struct member *givers, size_t giver_count,
                             const struct member *takers, size_t taker_count)
{
    const struct instance *instance = linker->instance;
    struct hub hub = {linker->key = mix_key(linker->key, 0), 0, NO_TIME};
    for (const struct member *member = givers; member < givers + giver_count; member++)
        if (gives(instance, member)) {
            hub.uses++;
            hub.latest = MAX(hub.latest, entry_of(linker, member));
        }
    if (!hub.uses)
        return;
    for (const struct member *member = takers; member < takers + taker_count; member++)
        hub.uses += takes(instance, member);
    for (const struct member *member = givers; member < givers + giver_count; member++)
        if (gives(instance, member))
            graph_add_arrival(linker->graph, &hub, member->part->call.location,
                              entry_of(linker, member), linker->dependence.kind);
    for (const struct member *member = takers; member < takers + taker_count; member++) {
        struct call call = waiting_part(linker, member);
        if (takes(instance, member))
            graph_add_hub_link(linker->graph, &hub, &call, linker->dependence);
    }
}

static void link_all(struct linker *linker)
{
    const struct instance *instance = linker->instance;
    const struct member *local = instance->members;
    const struct member *remote = local + instance->local_count;
    size_t remote_count = instance->count - instance->local_count;
    if (instance_is_inter(instance) && !pattern_is_meeting(instance->pattern)) {
        link_through_hub(linker, local, instance->local_count, remote, remote_count);
        link_through_hub(linker, remote, remote_count, local, instance->local_count);
    } else {
        link_through_hub(linker, local, instance->count, local, instance->count);
    }
}

/* The upper half depends on the lower, and so on within each: N log N records, and not N². */
static void link_scan(struct linker *linker, const struct member *members, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    link_through_hub(linker, members, half, members + half, count - half);
    link_scan(linker, members, half);
    link_scan(linker, members + half, count - half);
}

static void link_rooted(const struct linker *linker)
{
    const struct member *root = instance_root(linker->instance);
    size_t count = 0;
    const struct member *others = root ? instance_partners(linker->instance, root, &count) : NULL;
    for (size_t index = 0; index < count; index++)
        if (linker->instance->pattern == PATTERN_BROADCAST && others[index].part->receives)
            link_members(linker, root, &others[index]);
        else if (linker->instance->pattern == PATTERN_REDUCE && others[index].part->sends)
            link_members(linker, &others[index], root);
}

static void link_neighbours(const struct linker *linker)
{
    const struct instance *instance = linker->instance;
    FOR_EACH_MEMBER (member, instance)
        for (uint32_t index = 0; member->part->receives && index < member->part->source_count;
             index++)
            if (member->part->sources[index] < instance->count)
                link_members(linker, &instance->members[member->part->sources[index]], member);
}

/* Some tools record a worker's start before that of the thread that forked it. */
static void link_fork(const struct instance *instance)
{
    const struct member *root = instance_root(instance);
    FOR_EACH_MEMBER (member, instance)
        if (root && member != root)
            graph_add_link(instance->job->graph, root->part->call.location,
                           MIN(root->begin, member->begin), &member->part->call,
                           (struct dependence){LINK_FORK});
}

static void link_once(const struct instance *instance, struct dependence dependence)
{
    const struct record_head *head = &instance->members->part->head;
    struct linker linker = {instance, instance->job->graph, dependence,
                            mix_key(mix_key(head->group, head->order), dependence.kind)};
    if (instance->pattern == PATTERN_BROADCAST || instance->pattern == PATTERN_REDUCE)
        link_rooted(&linker);
    else if (instance->pattern == PATTERN_SCAN)
        link_scan(&linker, instance->members, instance->count);
    else if (instance->pattern == PATTERN_NEIGHBOURS)
        link_neighbours(&linker);
    else
        link_all(&linker);
}

void link_instance(const struct instance *instance)
{
    const struct collective_part *first = instance->members->part;
    if (instance->pattern == PATTERN_FORK) {
        link_fork(instance);
    } else if (instance->pattern == PATTERN_TEAM_BARRIER) {
        link_once(instance, (struct dependence){LINK_TEAM});
    } else if (instance->pattern != PATTERN_FINALIZE) {
        struct dependence dependence = {LINK_COLLECTIVE, instance->pattern == PATTERN_NEIGHBOURS
                                                             ? 1
                                                             : g_bit_storage(instance->count - 1)};
        FOR_EACH_MEMBER (member, instance)
            dependence.joins_programs |=
                joins_programs(instance->job, first->call.location, member->part->call.location);
        link_once(instance, dependence);
        dependence.kind = LINK_PROGRESS;
        if (first->is_nonblocking)
            link_once(instance, dependence);
    }
}
