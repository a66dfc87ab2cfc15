#include "analyzer/timeline/rows.h"

#include "runtime/support/rank_lists.h"

enum { MOST_THREADS = 32 };

struct choice {
    const struct atlas *atlas;
    bool *is_chosen; /* by location */
    unsigned count;
};

/* A rank or a location. */
struct worker {
    uint32_t id;
    double busy_ns;
};

static int compare_workers(const void *left, const void *right)
{
    const struct worker *first = left;
    const struct worker *second = right;
    return first->busy_ns != second->busy_ns ? COMPARE(second->busy_ns, first->busy_ns)
                                             : COMPARE(first->id, second->id);
}

/* The busiest, the idlest, the second busiest, and so on. */
static uint32_t outlier(const GArray *workers, unsigned index)
{
    return g_array_index(workers, struct worker,
                         index % 2 ? workers->len - 1 - index / 2 : index / 2)
        .id;
}

/* The busiest first. */
static GArray *list_threads(const struct atlas *atlas, uint32_t rank)
{
    const uint32_t *first = &atlas->run->trace->first_locations[rank];
    GArray *threads = LIST_OF(worker);
    for (uint32_t location = first[0]; location < first[1]; location++) {
        const float *ns = atlas->pieces[location].blend.ns;
        struct worker thread = {location, ns[COLOUR_COMPUTE] + ns[COLOUR_OPENMP] + ns[COLOUR_IO]};
        if (atlas->pieces[location].count)
            g_array_append_val(threads, thread);
    }
    g_array_sort(threads, compare_workers);
    return threads;
}

static GArray *list_ranks(const struct atlas *atlas)
{
    GArray *ranks = LIST_OF(worker);
    for (uint32_t rank = 0; rank < atlas->run->trace->rank_count; rank++) {
        g_autoptr(GArray) threads = list_threads(atlas, rank);
        struct worker sum = {rank};
        FOR_EACH_IN (const struct worker, thread, threads)
            sum.busy_ns += thread->busy_ns;
        if (threads->len)
            g_array_append_val(ranks, sum);
    }
    g_array_sort(ranks, compare_workers);
    return ranks;
}

static void choose_location(struct choice *choice, uint32_t location, unsigned most)
{
    if (choice->count >= most || !choice->atlas->pieces[location].count)
        return;
    choice->count += !choice->is_chosen[location];
    choice->is_chosen[location] = true;
}

static void choose_rank(struct choice *choice, uint32_t rank)
{
    const struct trace *trace = choice->atlas->run->trace;
    if (rank >= trace->rank_count)
        return;
    g_autoptr(GArray) threads = list_threads(choice->atlas, rank);
    if (threads->len)
        choose_location(choice, trace->first_locations[rank], MOST_ROWS);
    unsigned most = MAX(MOST_THREADS, MOST_ROWS / trace->rank_count);
    for (unsigned index = 0; index < MIN(threads->len, most); index++)
        choose_location(choice, outlier(threads, index), MOST_ROWS);
}

/* Neighbours exchange messages, and a middling rank shows what is usual. */
static void choose_outliers(struct choice *choice, const GArray *moments)
{
    const struct trace *trace = choice->atlas->run->trace;
    g_autoptr(GArray) involved = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct moment, moment, moments) {
        if (moment->location != NO_ID)
            g_array_append_val(involved, moment->location);
        if (moment->peer != NO_ID)
            g_array_append_val(involved, moment->peer);
    }
    FOR_EACH_IN (const uint32_t, location, involved)
        choose_location(choice, *location, MOST_ROWS);
    g_autoptr(GArray) ranks = list_ranks(choice->atlas);
    uint32_t firsts[] = {outlier(ranks, 0), outlier(ranks, ranks->len > 1),
                         outlier(ranks, ranks->len - 1)};
    for (size_t index = 0; index < G_N_ELEMENTS(firsts); index++)
        choose_rank(choice, firsts[index]);
    FOR_EACH_IN (const uint32_t, location, involved)
        choose_rank(choice, trace_location(trace, *location)->rank);
    for (unsigned index = 0; index < ranks->len && choice->count < MOST_ROWS; index++) {
        choose_rank(choice, outlier(ranks, index));
        choose_rank(choice, outlier(ranks, index) - 1);
        choose_rank(choice, outlier(ranks, index) + 1);
    }
}

uint64_t rows_count(const struct atlas *atlas, const char *ranks)
{
    const struct trace *trace = atlas->run->trace;
    uint64_t count = 0;
    for (uint32_t location = 0; location < trace->locations->len; location++)
        count += atlas->pieces[location].count &&
                 rank_list_has(ranks, trace_location(trace, location)->rank);
    return count;
}

GArray *rows_choose(const struct atlas *atlas, const char *ranks, const GArray *moments)
{
    const struct trace *trace = atlas->run->trace;
    g_autofree bool *is_chosen = g_new0(bool, trace->locations->len);
    struct choice choice = {atlas, is_chosen};
    if (!*ranks && atlas->row_count > MOST_ROWS)
        choose_outliers(&choice, moments);
    else
        for (uint32_t location = 0; location < trace->locations->len; location++)
            if (rank_list_has(ranks, trace_location(trace, location)->rank))
                choose_location(&choice, location, MOST_LISTED_ROWS);
    GArray *rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t location = 0; location < trace->locations->len; location++)
        if (is_chosen[location])
            g_array_append_val(rows, location);
    return rows;
}
