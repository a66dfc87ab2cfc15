#include "analyzer/explain/stopped.h"

#include <string.h>

#include "analyzer/explain/mismatches.h"
#include "analyzer/explain/needs.h"
#include "analyzer/explain/paths.h"
#include "analyzer/explain/words.h"
#include "runtime/support/lookup.h"

enum { MOST_GROUPS = 8, MOST_DETAILS = 6, MOST_CYCLE_STEPS = 6, PATH_NAMES = 6 };

static void add_rank_once(GArray *ranks, uint32_t rank)
{
    if (!ranks->len || g_array_index(ranks, uint32_t, ranks->len - 1) != rank)
        g_array_append_val(ranks, rank);
}

/* Ranks that wait for the same thing share a line. */
static void describe_needs(struct inquest *inquest, struct finding *finding, const GPtrArray *group)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    unsigned others = 0;
    FOR_EACH (const struct stop, stop, group) {
        g_autofree char *text = needs_text(inquest, stop, texts->len == MOST_DETAILS);
        if (!text) {
            others++;
            continue;
        }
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
        finding_detail(finding, "%s more wait%s for others.", number_text(others).text,
                       others == 1 ? "s" : "");
}

static char *ending_text(const struct inquest *inquest, const struct stop *stop, bool is_plural)
{
    const char *name = sigabbrev_np(stop->signal);
    if (stop->has_crashed)
        return name ? g_strdup_printf("crashed with SIG%s (%s)", name, sigdescr_np(stop->signal))
                    : g_strdup_printf("crashed with signal %d", stop->signal);
    if (stop->has_exited)
        return g_strdup(stop->has_finalized ? "ended normally" : "exited without MPI_Finalize");
    if (stop->is_stale)
        return g_strdup(is_plural ? "were last seen" : "was last seen");
    return g_strdup(!inquest->run->is_running ? "stopped" : is_plural ? "are now" : "is now");
}

static void describe_group(struct explanation *explanation, struct inquest *inquest,
                           const GPtrArray *group)
{
    const struct stop *first = group->pdata[0];
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint32_t));
    double least_seconds = first->seconds;
    FOR_EACH (const struct stop, stop, group) {
        add_rank_once(ranks, stop->rank);
        least_seconds = MIN(least_seconds, stop->seconds);
    }
    g_autofree char *who = capitalised(ranks_text(ranks));
    g_autofree char *path = path_text(&inquest->run->tree, first->node, PATH_NAMES);
    g_autofree char *verb = ending_text(inquest, first, ranks->len > 1);
    bool has_place = !(first->has_exited && (first->has_finalized || !first->node->parent));
    const char *thread = !first->is_bystander ? ""
                         : ranks->len > 1     ? ", with their main threads"
                                              : ", with its main thread";
    /* A caller that unwinding found may have returned since. */
    bool may_have_left = first->node->region->traits & TRAIT_CALLER && !first->is_sampled;
    g_autofree char *link = g_strconcat(thread, may_have_left ? " after a call in " : " in ", NULL);
    g_autofree char *span =
        least_seconds >= STUCK_SECONDS && !first->has_exited
            ? g_strdup_printf(", with no event for %s", seconds_text(least_seconds).text)
            : NULL;
    struct finding *finding = finding_add(
        explanation, "stopped",
        g_strdup_printf("%s %s%s%s%s%s.", who, verb, has_place ? link : "", has_place ? path : "",
                        first->is_sampled ? ", as the samples show" : "", span ? span : ""));
    finding->node = first->node;
    finding->rank = first->rank;
    finding_set_program(finding, run_program_of(inquest->run, first->rank));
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
    return (uint32_t)stop->signal << 5 | stop->is_stale << 4 | stop->is_bystander << 3 |
           stop->has_crashed << 2 | (stop->has_exited && stop->has_finalized) << 1 |
           stop->has_exited;
}

static void describe_groups(struct explanation *explanation, struct inquest *inquest)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_place = g_hash_table_new(lookup_hash, NULL);
    FOR_EACH_IN (struct stop, stop, inquest->run->stops->stops) {
        void *key = GSIZE_TO_POINTER(mix_key(pair_key(stop->node->id, ending_key(stop)),
                                             run_rank(inquest->run, stop->rank)->program));
        if (!g_hash_table_contains(by_place, key)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_place, key, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_place, key), stop);
    }
    g_ptr_array_sort(groups, compare_groups);
    for (unsigned index = 0; index < MIN(groups->len, MOST_GROUPS); index++)
        describe_group(explanation, inquest, groups->pdata[index]);
    if (groups->len > MOST_GROUPS)
        notes_add(&explanation->notes, "That leaves out %s at which ranks stopped.",
                  count_of(groups->len - MOST_GROUPS, "more place").text);
}

/* With its program, if there are several. */
static void append_rank(GString *text, const struct run *run, uint32_t rank)
{
    const struct program *program = run_program_of(run, rank);
    g_string_append_printf(text, "rank %u", rank);
    if (program)
        g_string_append_printf(text, " (%s)", program->name);
}

static void describe_cycle(struct explanation *explanation, struct inquest *inquest, uint32_t start)
{
    GString *text = g_string_new("Deadlock: ");
    append_rank(text, inquest->run, start);
    uint32_t rank = start;
    unsigned steps = 0;
    do {
        const struct stop *stop = inquest->by_rank[rank];
        rank = blocker_of(inquest, stop);
        if (steps++ >= MOST_CYCLE_STEPS)
            continue;
        g_string_append_printf(text, "%s waits in %s for ", steps > 1 ? ", which" : "",
                               stop->node->region->name);
        append_rank(text, inquest->run, rank);
    } while (rank != start);
    if (steps > MOST_CYCLE_STEPS)
        g_string_append_printf(text, ", and so on through %u ranks in all", steps);
    struct finding *finding =
        finding_add(explanation, "deadlock", g_string_free(g_string_append_c(text, '.'), false));
    finding->node = inquest->by_rank[start]->node;
    finding->rank = start;
    finding->next_step = g_strdup(
        "Change the order of these calls on one of the ranks, or make one of them non-blocking.");
}

static void find_deadlocks(struct explanation *explanation, struct inquest *inquest)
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
            describe_cycle(explanation, inquest, rank);
            found++;
        }
    }
}

void explain_stops(struct explanation *explanation)
{
    const struct run *run = explanation->analysis->run;
    if (!run->stops)
        return;
    /* A run is also incomplete if ranks or events were lost, which the notes tell. */
    bool has_news = false;
    FOR_EACH_IN (const struct stop, stop, run->stops->stops)
        has_news |= !stop->has_exited || !stop->has_finalized;
    if (!has_news)
        return;
    g_autoptr(Inquest) inquest = inquest_create(run);
    find_mismatches(explanation, inquest);
    find_deadlocks(explanation, inquest);
    describe_groups(explanation, inquest);
}
