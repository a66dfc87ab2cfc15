#include "analyzer/match/gpu_launches.h"

#include "runtime/support/lookup.h"

/* From a launch to the start of its work, on an idle GPU. */
enum { MOST_LATENCY_NS = 100000 };

/* The calls and the work of one role, on one stream or on all. */
struct pairing {
    GPtrArray *calls;
    GPtrArray *works;
};

static void pairing_destroy(void *data)
{
    struct pairing *pairing = data;
    g_ptr_array_unref(pairing->calls);
    g_ptr_array_unref(pairing->works);
    g_free(pairing);
}

/* That of the work which it launches, if any. */
static enum gpu_role role_of(const struct gpu_item *record)
{
    enum gpu_role role = record->head.kind;
    return role == GPU_COPIES ? GPU_STARTS_COPY : role < GPU_COPIES ? role : GPU_ROLE_NONE;
}

static void match_by_ids(struct gpu_queues *queues)
{
    g_autoptr(GHashTable) calls = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_IN (struct gpu_call, call, queues->calls)
        if (call->record.launch != NO_REFERENCE)
            g_hash_table_insert(calls, GSIZE_TO_POINTER(call->record.launch), call);
    FOR_EACH_IN (struct gpu_work, work, queues->works)
        work->launcher = g_hash_table_lookup(calls, GSIZE_TO_POINTER(work->record.launch));
}

static struct pairing *pairing_of(GHashTable *pairings, uint32_t stream)
{
    struct pairing *pairing = g_hash_table_lookup(pairings, GUINT_TO_POINTER(stream));
    if (!pairing) {
        pairing =
            g_memdup2(&(struct pairing){g_ptr_array_new(), g_ptr_array_new()}, sizeof *pairing);
        g_hash_table_insert(pairings, GUINT_TO_POINTER(stream), pairing);
    }
    return pairing;
}

static int compare_starts(const void *left, const void *right)
{
    return COMPARE(work_start(*(struct gpu_work *const *)left),
                   work_start(*(struct gpu_work *const *)right));
}

static void pair_in_order(void *unused, void *data, void *context)
{
    struct pairing *pairing = data;
    struct gpu_call **calls = (struct gpu_call **)pairing->calls->pdata;
    g_ptr_array_sort(pairing->works, compare_starts);
    bool fits = pairing->calls->len == pairing->works->len;
    for (unsigned index = 0; fits && index < pairing->works->len; index++)
        fits = calls[index]->record.call.enter <=
               work_start(pairing->works->pdata[index]) + GPU_SLACK_NS;
    for (unsigned index = 0; fits && index < pairing->works->len; index++)
        ((struct gpu_work *)pairing->works->pdata[index])->launcher = calls[index];
}

static void match_by_order(struct gpu_queues *queues, enum gpu_role role)
{
    bool has_streams = true;
    FOR_EACH_IN (const struct gpu_call, call, queues->calls)
        has_streams &= role_of(&call->record) != role || call->record.stream != NO_ID;
    g_autoptr(GHashTable) pairings = g_hash_table_new_full(NULL, NULL, NULL, pairing_destroy);
    FOR_EACH_IN (struct gpu_call, call, queues->calls)
        if (role_of(&call->record) == role && call->record.launch == NO_REFERENCE)
            g_ptr_array_add(pairing_of(pairings, has_streams ? call->record.stream : NO_ID)->calls,
                            call);
    FOR_EACH_IN (struct gpu_work, work, queues->works)
        if (role_of(&work->record) == role && work->record.launch == NO_REFERENCE)
            g_ptr_array_add(pairing_of(pairings, has_streams ? work->record.stream : NO_ID)->works,
                            work);
    g_hash_table_foreach(pairings, pair_in_order, NULL);
}

/* The calls that no work has taken yet begin at `next`. */
struct guesser {
    GPtrArray *calls;
    unsigned next;
    int64_t idle_since;
    int64_t lost_until; /* the GPU stayed idle after the calls that ended before this */
};

static bool is_due(const struct guesser *guesser, unsigned index, const struct gpu_work *work)
{
    return index < guesser->calls->len &&
           ((const struct gpu_call *)guesser->calls->pdata[index])->record.call.enter <=
               work_start(work) + GPU_SLACK_NS;
}

/*
 * Takes the calls in order. One after which the GPU stayed idle has lost its work, and one more
 * work, as of a graph, shares the last call.
 */
static struct gpu_call *guess_one(struct guesser *guesser, const struct gpu_work *work)
{
    struct gpu_call **calls = (struct gpu_call **)guesser->calls->pdata;
    while (is_due(guesser, guesser->next + 1, work) &&
           calls[guesser->next]->record.call.leave < guesser->lost_until)
        guesser->next++;
    guesser->next += is_due(guesser, guesser->next, work);
    return guesser->next ? calls[guesser->next - 1] : NULL;
}

/* A graph launches copies too, and some copies run as kernels. */
static void guess(struct gpu_queues *queues, enum gpu_role role)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    FOR_EACH_IN (struct gpu_call, call, queues->calls) {
        if (role_of(&call->record))
            g_ptr_array_add(all, call);
        if (role_of(&call->record) == role)
            g_ptr_array_add(own, call);
    }
    g_autoptr(GPtrArray) works = g_ptr_array_new();
    FOR_EACH_IN (struct gpu_work, work, queues->works)
        g_ptr_array_add(works, work);
    g_ptr_array_sort(works, compare_starts);
    struct guesser guesser = {own->len ? own : all};
    uint64_t counts[2] = {0};
    FOR_EACH (struct gpu_work, work, works) {
        if (work_start(work) - guesser.idle_since > MOST_LATENCY_NS)
            guesser.lost_until = work_start(work) - MOST_LATENCY_NS;
        if (!work->launcher && role_of(&work->record) == role) {
            if (work->record.launch == NO_REFERENCE)
                work->launcher = guess_one(&guesser, work);
            counts[work->launcher != NULL]++;
        }
        guesser.idle_since = MAX(guesser.idle_since, work->record.call.leave);
    }
    job_count(queues->job, TALLY_UNKNOWN_LAUNCHES, counts[false]);
    job_count(queues->job, TALLY_GUESSED_LAUNCHES, counts[true]);
}

void gpu_launches_match(struct gpu_queues *queues)
{
    match_by_ids(queues);
    for (enum gpu_role role = GPU_LAUNCHES; role <= GPU_STARTS_COPY; role++) {
        match_by_order(queues, role);
        bool are_left = false;
        FOR_EACH_IN (const struct gpu_work, work, queues->works)
            are_left |= !work->launcher;
        if (are_left)
            guess(queues, role);
    }
    FOR_EACH_IN (const struct gpu_queue, queue, queues->queues) {
        int64_t later = INT64_MAX;
        for (struct gpu_work *work = queue->end; work > queue->first;) {
            work--;
            later =
                MIN(later, work->launcher ? work->launcher->record.call.enter : work_start(work));
            work->launched = later;
        }
    }
}
