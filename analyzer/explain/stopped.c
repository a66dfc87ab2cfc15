#include "analyzer/explain/stopped.h"

#include <string.h>

#include "analyzer/explain/words.h"
#include "runtime/support/lookup.h"

enum { MOST_GROUPS = 8, MOST_DETAILS = 6, MOST_CYCLE_STEPS = 6, PATH_NAMES = 6 };

/* Ranks that a kill merely caught inside MPI are not deadlocked. */
static const double STUCK_SECONDS = 0.25;

/*
 * The members that have not entered a collective. The list is shared, and lives as long as `cache`.
 */
static const GArray *absentees(const struct stops *stops, const struct need *need,
                               GHashTable *cache)
{
    void *key = GSIZE_TO_POINTER(mix_key(need->comm, need->instance));
    GArray *ranks = g_hash_table_lookup(cache, key);
    if (ranks)
        return ranks;
    ranks = g_array_new(false, false, sizeof(uint32_t));
    g_hash_table_insert(cache, key, ranks);
    const struct comm_progress *progress =
        g_hash_table_lookup(stops->comms, GSIZE_TO_POINTER(need->comm));
    FOR_EACH_IN (const uint32_t, member, progress->members) {
        void *entered;
        if (g_hash_table_lookup_extended(progress->entered, GUINT_TO_POINTER(*member), NULL,
                                         &entered) &&
            GPOINTER_TO_SIZE(entered) < need->instance)
            g_array_append_val(ranks, *member);
    }
    g_array_sort(ranks, compare_ranks);
    return ranks;
}

struct inquest {
    struct explanation *explanation;
    const struct run *run;
    const struct stops *stops;
    const struct stop **by_rank; /* a thread that waits in MPI, if there is one */
    GHashTable *absentees;
    GArray *unfinalized;
};

static char *need_text(const struct inquest *inquest, const struct need *need)
{
    if (need->kind == NEED_COLLECTIVE) {
        const GArray *ranks = absentees(inquest->stops, need, inquest->absentees);
        g_autofree char *who = ranks_text(ranks);
        return ranks->len ? g_strdup_printf("%s, which never entered it", who) : NULL;
    }
    g_autofree char *peer =
        need->peer == AWAITED_ANY ? g_strdup("any rank") : g_strdup_printf("rank %d", need->peer);
    g_autofree char *tag =
        need->tag == AWAITED_ANY ? g_strdup("any tag") : g_strdup_printf("tag %d", need->tag);
    return need->kind == NEED_MESSAGE
               ? g_strdup_printf("a message from %s with %s", peer, tag)
               : g_strdup_printf("%s to receive its message with %s", peer, tag);
}

static char *needs_text(const struct inquest *inquest, const struct stop *stop)
{
    enum { MOST_NEEDS = 3 };
    GString *text = g_string_new("");
    for (unsigned index = 0; index < MIN(stop->needs->len, MOST_NEEDS); index++) {
        g_autofree char *need = need_text(inquest, &g_array_index(stop->needs, struct need, index));
        if (need)
            g_string_append_printf(text, "%s%s", text->len ? ", and for " : "", need);
    }
    if (stop->needs->len > MOST_NEEDS)
        g_string_append_printf(text, ", and for %u more", stop->needs->len - MOST_NEEDS);
    if (stop->node->region->traits & TRAIT_FINALIZE && !stop->has_crashed &&
        inquest->unfinalized->len) {
        g_autofree char *who = ranks_text(inquest->unfinalized);
        g_string_append_printf(text, "%s, which never entered it", who);
    }
    return g_string_free(text, false);
}

static void add_rank_once(GArray *ranks, uint32_t rank)
{
    if (!ranks->len || g_array_index(ranks, uint32_t, ranks->len - 1) != rank)
        g_array_append_val(ranks, rank);
}

/* Ranks that wait for the same thing share a line. */
static void describe_needs(const struct inquest *inquest, struct finding *finding,
                           const GPtrArray *group)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    unsigned others = 0;
    FOR_EACH (const struct stop, stop, group) {
        g_autofree char *text = needs_text(inquest, stop);
        unsigned index = texts->len;
        if (*text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &index) &&
            index < MOST_DETAILS) {
            g_ptr_array_add(texts, g_strdup(text));
            g_ptr_array_add(lists, g_array_new(false, false, sizeof(uint32_t)));
        }
        if (*text && index < texts->len)
            add_rank_once(lists->pdata[index], stop->rank);
        else
            others += *text != '\0';
    }
    for (unsigned index = 0; index < texts->len; index++) {
        const GArray *ranks = lists->pdata[index];
        g_autofree char *who = capitalised(ranks_text(ranks));
        finding_detail(finding, "%s wait%s for %s.", who, ranks->len == 1 ? "s" : "",
                       (char *)texts->pdata[index]);
    }
    if (others)
        finding_detail(finding, "%u more wait for others.", others);
}

static char *ending_text(const struct inquest *inquest, const struct stop *stop, bool is_plural)
{
    const char *name = sigabbrev_np(stop->signal);
    if (stop->has_crashed)
        return name ? g_strdup_printf("crashed with SIG%s (%s)", name, sigdescr_np(stop->signal))
                    : g_strdup_printf("crashed with signal %d", stop->signal);
    if (stop->has_exited)
        return g_strdup(stop->has_finalized ? "ended normally" : "exited without MPI_Finalize");
    return g_strdup(!inquest->run->is_running ? "stopped" : is_plural ? "are now" : "is now");
}

static void describe_group(const struct inquest *inquest, const GPtrArray *group)
{
    const struct stop *first = group->pdata[0];
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    double least_seconds = first->seconds;
    FOR_EACH (const struct stop, stop, group) {
        add_rank_once(ranks, stop->rank);
        least_seconds = MIN(least_seconds, stop->seconds);
    }
    g_autofree char *who = capitalised(ranks_text(ranks));
    g_autofree char *path = node_path(first->node, " > ", PATH_NAMES);
    g_autofree char *verb = ending_text(inquest, first, ranks->len > 1);
    bool has_place = !(first->has_exited && (first->has_finalized || !first->node->parent));
    const char *link = !first->is_bystander ? " in "
                       : ranks->len > 1     ? ", with their main threads in "
                                            : ", with its main thread in ";
    g_autofree char *span =
        least_seconds >= STUCK_SECONDS && !first->has_exited
            ? g_strdup_printf(", with no event for %s", seconds_text(least_seconds).text)
            : NULL;
    struct finding *finding =
        finding_add(inquest->explanation, "stopped",
                    g_strdup_printf("%s %s%s%s%s%s.", who, verb, has_place ? link : "",
                                    has_place && first->node->depth > PATH_NAMES ? "... > " : "",
                                    has_place ? path : "", span ? span : ""));
    finding->node = first->node;
    finding->rank = first->rank;
    describe_needs(inquest, finding, group);
}

/* The likely culprits come first: ranks that crashed, then the few that are somewhere else. */
static int compare_groups(const void *left, const void *right)
{
    const GPtrArray *first = *(GPtrArray *const *)left;
    const GPtrArray *second = *(GPtrArray *const *)right;
    int order = COMPARE(((const struct stop *)second->pdata[0])->has_crashed,
                        ((const struct stop *)first->pdata[0])->has_crashed);
    return order ? order : COMPARE(first->len, second->len);
}

static uint32_t ending_key(const struct stop *stop)
{
    return (uint32_t)stop->signal << 4 | stop->is_bystander << 3 | stop->has_crashed << 2 |
           (stop->has_exited && stop->has_finalized) << 1 | stop->has_exited;
}

static void describe_groups(const struct inquest *inquest)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_place = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_IN (struct stop, stop, inquest->stops->stops) {
        void *key = GSIZE_TO_POINTER(pair_key(stop->node->id, ending_key(stop)));
        if (!g_hash_table_contains(by_place, key)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_place, key, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_place, key), stop);
    }
    g_ptr_array_sort(groups, compare_groups);
    for (unsigned index = 0; index < MIN(groups->len, MOST_GROUPS); index++)
        describe_group(inquest, groups->pdata[index]);
    if (groups->len > MOST_GROUPS)
        notes_add(&inquest->explanation->notes,
                  "The other ranks stopped in %s, which are not listed.",
                  count_of(groups->len - MOST_GROUPS, "more place").text);
}

static bool is_stuck(const struct stop *stop)
{
    return stop && !stop->has_exited && !stop->has_crashed && stop->seconds >= STUCK_SECONDS &&
           stop->node->region->type == TYPE_MPI;
}

static uint32_t first_stuck(const struct inquest *inquest, const GArray *ranks)
{
    FOR_EACH_IN (const uint32_t, rank, ranks)
        if (is_stuck(inquest->by_rank[*rank]))
            return *rank;
    return NO_ID;
}

/* A stuck rank without which this one cannot go on, or NO_ID. */
static uint32_t blocker_of(const struct inquest *inquest, const struct stop *stop)
{
    if (stop->needs->len > 1 && stop->node->region->traits & TRAIT_NEEDS_ANY)
        return NO_ID;
    if (stop->node->region->traits & TRAIT_FINALIZE)
        return first_stuck(inquest, inquest->unfinalized);
    FOR_EACH_IN (const struct need, need, stop->needs) {
        uint32_t rank =
            need->kind == NEED_COLLECTIVE
                ? first_stuck(inquest, absentees(inquest->stops, need, inquest->absentees))
                : (uint32_t)need->peer;
        if (rank < inquest->run->rank_count && is_stuck(inquest->by_rank[rank]))
            return rank;
    }
    return NO_ID;
}

static void describe_cycle(const struct inquest *inquest, uint32_t start)
{
    GString *text = g_string_new("");
    g_string_printf(text, "Deadlock: rank %u", start);
    uint32_t rank = start;
    unsigned steps = 0;
    do {
        const struct stop *stop = inquest->by_rank[rank];
        rank = blocker_of(inquest, stop);
        if (steps++ < MOST_CYCLE_STEPS)
            g_string_append_printf(text, "%s waits in %s for rank %u", steps > 1 ? ", which" : "",
                                   stop->node->region->name, rank);
    } while (rank != start);
    if (steps > MOST_CYCLE_STEPS)
        g_string_append_printf(text, ", and so on through %u ranks in all", steps);
    struct finding *finding = finding_add(inquest->explanation, "deadlock",
                                          g_string_free(g_string_append_c(text, '.'), false));
    finding->node = inquest->by_rank[start]->node;
    finding->rank = start;
    finding->next_step = g_strdup(
        "Change the order of these calls on one of the ranks, or make one of them non-blocking.");
}

static void find_deadlocks(const struct inquest *inquest)
{
    enum { MOST_DEADLOCKS = 3 };
    uint32_t count = inquest->run->rank_count;
    g_autofree uint32_t *reached_from = g_new0(uint32_t, count);
    for (uint32_t start = 0, found = 0; start < count && found < MOST_DEADLOCKS; start++) {
        uint32_t rank = is_stuck(inquest->by_rank[start]) ? start : NO_ID;
        for (; rank != NO_ID && !reached_from[rank];
             rank = blocker_of(inquest, inquest->by_rank[rank]))
            reached_from[rank] = start + 1;
        if (rank != NO_ID && reached_from[rank] == start + 1) {
            describe_cycle(inquest, rank);
            found++;
        }
    }
}

void explain_stops(struct explanation *explanation)
{
    const struct run *run = explanation->analysis->run;
    if (!run->stops)
        return;
    g_autofree const struct stop **by_rank = g_new0(const struct stop *, run->rank_count);
    g_autoptr(GHashTable) cache =
        g_hash_table_new_full(lookup_hash, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) unfinalized = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct stop, stop, run->stops->stops) {
        if (!is_stuck(by_rank[stop->rank]))
            by_rank[stop->rank] = stop;
        if ((stop->thread == 0 || stop->has_crashed) && !stop->has_finalized &&
            !node_is_within(stop->node, TRAIT_FINALIZE))
            g_array_append_val(unfinalized, stop->rank);
    }
    struct inquest inquest = {explanation, run, run->stops, by_rank, cache, unfinalized};
    find_deadlocks(&inquest);
    describe_groups(&inquest);
}
