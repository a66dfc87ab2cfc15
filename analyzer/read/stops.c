#include "analyzer/read/stops.h"

#include "runtime/format/signatures.h"

/* A thread that polled this recently, and did nothing since, is taken to be spinning. */
static const double SPIN_SECONDS = 0.1;

/* Twice as long as Linux usually keeps a changed page to itself. */
static const double HELD_BACK_SECONDS = 60;

static void add_members(GArray *members, const struct summary *summary, uint32_t group_id,
                        uint32_t rank_count)
{
    const struct group_record *group = summary_get(summary, RECORD_GROUP, group_id);
    for (uint32_t index = 0; group && index < MIN(group->size, rank_count); index++) {
        uint32_t rank = summary_member(summary, group, index);
        if (rank < rank_count)
            g_array_append_val(members, rank);
    }
}

static void add_progress(const struct summary *summary, struct run *run)
{
    FOR_EACH (const struct comm_record, comm, summary->records[RECORD_COMM]) {
        void *key = GSIZE_TO_POINTER(comm->identity);
        struct comm_progress *progress = g_hash_table_lookup(run->stops->comms, key);
        if (!progress) {
            progress = g_new(struct comm_progress, 1);
            *progress = (struct comm_progress){g_array_new(false, false, sizeof(uint32_t)),
                                               g_hash_table_new(NULL, NULL)};
            add_members(progress->members, summary, comm->group, run->rank_count);
            add_members(progress->members, summary, comm->remote_group, run->rank_count);
            g_hash_table_insert(run->stops->comms, key, progress);
        }
        g_hash_table_insert(progress->entered, GUINT_TO_POINTER(summary->process->rank),
                            GSIZE_TO_POINTER(comm->collectives));
    }
}

static void add_call(const struct summary *summary, const struct comm_record *comm,
                     uint64_t instance, uint32_t signature, struct run *run)
{
    enum collective operation = signature_operation(signature);
    int root = signature_root(signature);
    uint32_t world_root = root == NO_ROOT ? NO_ID : summary_world_rank(summary, comm, root);
    if (operation == COLLECTIVE_UNKNOWN || operation >= COLLECTIVE_COUNT ||
        (root != NO_ROOT && world_root == NO_ID))
        return;
    struct collective_call call = {
        comm->identity, instance,
        signature_of(operation, signature_form(signature), (int)world_root),
        summary->process->rank};
    g_array_append_val(run->stops->calls, call);
}

/* A rank that has left a collective may still be the one that called another than the rest. */
static void add_calls(const struct summary *summary, const struct awaited *awaited, struct run *run)
{
    const struct comm_record *comm = summary_get(summary, RECORD_COMM, awaited->comm);
    if (!comm || awaited->source != AWAITED_MEMBERS)
        return;
    bool is_open = awaited->kind == BLOCKED_COLLECTIVE;
    if (!is_open && awaited->low_instance != (uint32_t)comm->collectives)
        return;
    uint64_t instance = is_open ? awaited->instance : comm->collectives;
    add_call(summary, comm, instance, awaited->signature, run);
    add_call(summary, comm, instance - 1, awaited->previous_signature, run);
}

static void add_last_calls(const struct summary *summary, struct run *run)
{
    FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD])
        add_calls(summary, &thread->awaited, run);
    FOR_EACH (const struct request_record, request, summary->records[RECORD_REQUEST])
        if (request->active)
            add_calls(summary, &request->awaited, run);
}

static void add_peer(GArray *needs, const struct summary *summary, const struct comm_record *comm,
                     struct need need)
{
    if (need.peer >= 0)
        need.peer = (int32_t)summary_world_rank(summary, comm, need.peer);
    else if (need.peer != AWAITED_ANY)
        return;
    g_array_append_val(needs, need);
}

static void add_needs(GArray *needs, const struct summary *summary, const struct awaited *awaited)
{
    const struct comm_record *comm = summary_get(summary, RECORD_COMM, awaited->comm);
    if (comm && awaited->kind == BLOCKED_COLLECTIVE) {
        g_array_append_vals(needs,
                            &(struct need){.kind = NEED_COLLECTIVE,
                                           .comm = comm->identity,
                                           .instance = awaited->instance},
                            1);
    } else if (comm && awaited->kind == BLOCKED_MESSAGE) {
        add_peer(needs, summary, comm,
                 (struct need){NEED_MESSAGE, awaited->source, awaited->receive_tag});
        /* The sending half of a Sendrecv has mostly gone through. */
        if (awaited->source == AWAITED_NONE)
            add_peer(needs, summary, comm,
                     (struct need){NEED_RECEIVER, awaited->destination, awaited->send_tag});
    }
}

static const struct node *node_of(GHashTable *paths, uint32_t id)
{
    const struct recorded_path *path = recorded_path(paths, id);
    return path ? path->node : NULL;
}

static struct stop locate(const struct summary *summary, const struct thread_record *thread,
                          GHashTable *paths, const struct run *run)
{
    const struct process_record *process = summary->process;
    double idle_seconds =
        (double)(summary_end_ticks(summary) - MIN(thread->last_ticks, summary_end_ticks(summary))) /
        summary_ticks_per_second(summary);
    const struct node *node = node_of(paths, thread->node);
    const struct node *poll = node_of(paths, thread->polling_node);
    if (poll && poll->region->type == TYPE_MPI && poll->parent == node &&
        thread->polled_ticks == thread->last_ticks && idle_seconds < SPIN_SECONDS)
        node = poll;
    bool is_stale = process->flags & PROCESS_SEEN_FROM_AFAR && idle_seconds < HELD_BACK_SECONDS;
    return (struct stop){
        .rank = process->rank,
        .thread = summary_thread_number(summary, thread->id),
        .node = node ? node : run->tree.root,
        .has_exited = process->flags & PROCESS_EXITED,
        .has_finalized = process->flags & PROCESS_MPI_FINISHED,
        .is_stale = is_stale,
        .seconds = is_stale ? 0 : idle_seconds,
    };
}

static void add_crash(const struct summary *summary, GHashTable *paths, struct run *run)
{
    const GPtrArray *threads = summary->records[RECORD_THREAD];
    const struct thread_record *victim = threads->pdata[0];
    FOR_EACH (const struct thread_record, thread, threads)
        victim = thread->has_crashed ? thread : victim;
    struct stop stop = locate(summary, victim, paths, run);
    stop.needs = g_array_new(false, false, sizeof(struct need));
    stop.has_exited = false;
    stop.has_crashed = true;
    stop.is_bystander = !victim->has_crashed && threads->len > 1;
    stop.signal = summary->process->exit_status;
    g_array_append_val(run->stops->stops, stop);
}

static void add_stop(const struct summary *summary, const struct thread_record *thread,
                     GHashTable *paths, struct run *run)
{
    struct stop stop = locate(summary, thread, paths, run);
    if (stop.node->region->type == TYPE_TOOL)
        stop.node = stop.node->parent;
    bool is_in_mpi = stop.node->region->type == TYPE_MPI && !stop.has_exited;
    if (stop.thread > 0 && !is_in_mpi)
        return;
    stop.needs = g_array_new(false, false, sizeof(struct need));
    bool knows_needs = is_in_mpi && !stop.is_stale;
    if (knows_needs)
        add_needs(stop.needs, summary, &thread->awaited);
    FOR_EACH (const struct request_record, request, summary->records[RECORD_REQUEST])
        if (knows_needs && thread->awaited.kind == BLOCKED_REQUESTS && request->active &&
            request->thread == thread->id && request->wait == thread->awaited.instance)
            add_needs(stop.needs, summary, &request->awaited);
    g_array_append_val(run->stops->stops, stop);
}

/* Without hooks, the last call is long past, and the samples since then tell more. */
static void place_by_samples(const struct summary *summary, GHashTable *paths,
                             const struct sharing *sharing, struct run *run, struct stop *stop)
{
    const struct thread_record *thread = summary->records[RECORD_THREAD]->pdata[stop->thread];
    const struct recorded_path *path = recorded_path(paths, thread->node);
    if (!path || path->node != stop->node || stop->has_exited || stop->has_crashed ||
        stop->seconds < SPIN_SECONDS)
        return;
    const struct divisions *divisions =
        sharing_find(sharing, recorded_path_own(path, &run->tree), stop->thread);
    const struct node *last = divisions ? divisions_find_last(divisions) : NULL;
    stop->node = last ? last : stop->node;
    stop->is_sampled = last != NULL;
}

void stops_read(const struct summary *summary, GHashTable *paths, const struct sharing *sharing,
                struct run *run)
{
    if (!run->stops)
        run->stops = stops_create();
    add_progress(summary, run);
    add_last_calls(summary, run);
    if (summary->process->flags & PROCESS_CRASHED && summary->records[RECORD_THREAD]->len) {
        add_crash(summary, paths, run);
        return;
    }
    unsigned first = run->stops->stops->len;
    FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD])
        add_stop(summary, thread, paths, run);
    if (first < run->stops->stops->len)
        place_by_samples(summary, paths, sharing, run,
                         &g_array_index(run->stops->stops, struct stop, first));
}
