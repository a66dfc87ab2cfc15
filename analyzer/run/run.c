#include "analyzer/run/run.h"

#include <math.h>

#include "analyzer/shuffle/cluster.h"

static int compare_uses(const void *left, const void *right)
{
    return COMPARE(((const struct region_use *)left)->region,
                   ((const struct region_use *)right)->region);
}

static int compare_traffic(const void *left, const void *right)
{
    return COMPARE(((const struct traffic *)left)->receiver,
                   ((const struct traffic *)right)->receiver);
}

static void totals_init(struct run *run)
{
    run->profile = values_create();
    run->region_uses = ledger_create(sizeof(struct region_use), compare_uses);
    run->traffic = ledger_create(sizeof(struct traffic), compare_traffic);
    run->files = LIST_OF(file_use);
    memset(run->message_sizes, 0, sizeof run->message_sizes);
    core_times_init(&run->core_times);
}

static void totals_deinit(struct run *run)
{
    ledger_destroy(run->profile);
    ledger_destroy(run->region_uses);
    ledger_destroy(run->traffic);
    FOR_EACH_IN (struct file_use, file, run->files)
        g_free(file->path);
    g_array_unref(run->files);
    g_clear_pointer(&run->samples, samples_destroy);
    core_times_deinit(&run->core_times);
}

void run_forget_totals(struct run *run)
{
    totals_deinit(run);
    totals_init(run);
}

struct run *run_create(void)
{
    struct run *run = g_new(struct run, 1);
    *run = (struct run){
        .program = g_strdup(""),
        .command = g_strdup(""),
        .creator = g_strdup(""),
        .hosts = g_ptr_array_new_with_free_func(g_free),
        .is_complete = true,
        .overhead_seconds = NAN,
        .node_maps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .metrics = g_array_append_vals(LIST_OF(metric_description), metrics, METRIC_COUNT),
        .ranks = LIST_OF(rank_facts),
        .streams = LIST_OF(stream),
        .throttled = LIST_OF(throttled),
        .usage = LIST_OF(usage),
        .usage_points = ledger_create(sizeof(struct usage_point), NULL),
        .metered_nodes = metered_nodes_create(),
        .flushes = LIST_OF(flush),
        .estimate_errors = g_array_new(false, true, sizeof(double)),
    };
    calltree_init(&run->tree);
    programs_init(&run->programs);
    totals_init(run);
    counts_init(&run->counts);
    gaps_init(&run->gaps);
    return run;
}

void run_destroy(struct run *run)
{
    g_free(run->program);
    g_free(run->command);
    g_free(run->creator);
    g_ptr_array_unref(run->hosts);
    g_ptr_array_unref(run->node_maps);
    totals_deinit(run);
    GArray *lists[] = {run->metrics, run->ranks,           run->throttled, run->usage,
                       run->flushes, run->estimate_errors, run->streams};
    for (size_t index = 0; index < G_N_ELEMENTS(lists); index++)
        g_array_unref(lists[index]);
    g_clear_pointer(&run->trace, trace_destroy);
    g_clear_pointer(&run->stops, stops_destroy);
    programs_deinit(&run->programs);
    ledger_destroy(run->usage_points);
    counts_deinit(&run->counts);
    g_array_unref(run->metered_nodes);
    gaps_deinit(&run->gaps);
    calltree_deinit(&run->tree);
    g_free(run);
}

static uint32_t find_metric(const struct run *run, const char *name)
{
    for (uint32_t metric = 0; metric < run->metrics->len; metric++)
        if (g_str_equal(run_metric(run, metric)->name, name))
            return metric;
    return NO_ID;
}

uint32_t run_add_counter(struct run *run, const char *name, const char *unit, enum joining joining)
{
    g_autofree char *own_name =
        g_strconcat(find_metric(run, name) < METRIC_COUNT ? "counter:" : "", name, NULL);
    uint32_t known = find_metric(run, own_name);
    if (known != NO_ID || run->metrics->len == MOST_METRICS)
        return known;
    g_autofree char *plain_unit = g_ascii_strdown(unit, -1);
    const char *const seconds[] = {"s", "sec", "seconds", NULL};
    enum metric_class class = g_strv_contains(seconds, plain_unit)   ? CLASS_TIME
                              : g_str_has_prefix(plain_unit, "byte") ? CLASS_BYTES
                                                                     : CLASS_COUNT;
    const char *kept = label_keep(own_name);
    g_array_append_vals(run->metrics, &(struct metric_description){kept, class, kept, joining}, 1);
    return run->metrics->len - 1;
}

void run_set_rank_count(struct run *run, uint32_t count)
{
    for (; run->rank_count < count; run->rank_count++) {
        struct rank_facts facts = {.rank = run->rank_count,
                                   .program_string = NO_ID,
                                   .host = NO_ID,
                                   .first_time = NO_TIME,
                                   .init_enter = NO_TIME,
                                   .init_leave = NO_TIME,
                                   .finalize_enter = NO_TIME,
                                   .last_time = NO_TIME,
                                   .window = ALL_TIME};
        g_array_append_val(run->ranks, facts);
    }
}

/* A name is such as CUDA[device:stream], and may go on after that. */
static bool share_a_prefix(const struct stream *first, const struct stream *second, char end)
{
    const char *last = strchr(first->name, end);
    return last && strncmp(first->name, second->name, last + 1 - first->name) == 0;
}

void run_add_stream(struct run *run, struct stream stream)
{
    struct rank_facts *rank = run_rank_to_fill(run, stream.rank);
    rank->first_stream = run->streams->len - rank->stream_count++;
    stream.family = stream.thread;
    stream.gpu = NO_ID;
    uint32_t gpus = 0;
    for (uint32_t index = rank->first_stream; index < run->streams->len; index++) {
        const struct stream *other = &g_array_index(run->streams, struct stream, index);
        gpus = MAX(gpus, other->gpu + 1);
        stream.family = share_a_prefix(&stream, other, ']') ? other->family : stream.family;
        if (share_a_prefix(&stream, other, ':') || !strchr(stream.name, ':'))
            stream.gpu = other->gpu;
    }
    stream.gpu = MIN(stream.gpu, gpus);
    g_array_append_val(run->streams, stream);
    calltree_add_gpus(&run->tree);
}

void run_forget_streams(struct run *run)
{
    g_array_set_size(run->streams, 0);
    FOR_EACH_IN (struct rank_facts, rank, run->ranks)
        rank->stream_count = 0;
}

const struct stream *run_stream(const struct run *run, uint32_t rank, uint32_t thread)
{
    const struct rank_facts *facts = run_rank(run, rank);
    if (!facts->stream_count)
        return NULL;
    const struct stream *first = &g_array_index(run->streams, struct stream, facts->first_stream);
    return thread - first->thread < facts->stream_count ? first + (thread - first->thread) : NULL;
}

uint32_t run_recorded_ranks(const struct run *run)
{
    uint32_t count = 0;
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        count += rank->is_recorded;
    return count;
}

GArray *run_list_ranks(const struct run *run, bool are_recorded)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_IN (const struct rank_facts, rank, run->ranks)
        if (rank->is_recorded == are_recorded)
            g_array_append_val(ranks, rank->rank);
    return ranks;
}

const char *run_host_name(const struct run *run, uint32_t rank)
{
    uint32_t host = run_host_of(run, rank);
    const char *name = host == NO_ID ? NULL
                       : run_rank(run, rank)->host != NO_ID
                           ? run->hosts->pdata[host]
                           : g_hash_table_lookup(run->trace->host_names, GUINT_TO_POINTER(host));
    return name ? name : "unknown";
}

uint32_t run_home_node(const struct run *run, uint32_t rank, uint32_t node)
{
    if (G_LIKELY(run->node_maps->len <= 1))
        return node;
    const GArray *map = run->node_maps->pdata[cluster_owner(rank, run->trace->rank_count)];
    return g_array_index(map, uint32_t, node);
}

char *run_window_text(const struct run *run)
{
    return run->gaps.stored_window ? g_strdup(run->gaps.stored_window)
                                   : selection_text(&run->selection);
}

static void bring_home(void *row, const void *run)
{
    struct value *value = row;
    value->node = run_home_node(run, value->rank, value->node);
}

void run_gather_values(const struct run *run, struct ledger *values)
{
    ledger_gather(values, bring_home, run);
}
