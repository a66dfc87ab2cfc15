/* The report's advice on made-up runs, just below and just above each threshold of the manual. */
#include "analyzer/explain/overview.h"
#include "analyzer/read/whole_run.h"
#include "tests/unit/units.h"

enum { RANKS = 2, MB = 1 << 20 };

/* A run has one figure that is tried at its edge, and one that is kept well past its own. */
struct figures {
    double share;
    double amount; /* what the advice rests on: seconds, calls, samples or megabytes */
};

static const struct node *add_time(struct run *run, const struct node *parent, struct region model,
                                   double seconds)
{
    model.linkage = model.file = "";
    const struct node *node =
        calltree_child(&run->tree, parent, calltree_region(&run->tree, &model));
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        values_add(run->profile, (struct value){node->id, rank, 0, METRIC_TIME, seconds / RANKS});
        run_rank_to_fill(run, rank)->parallel_seconds += seconds / RANKS;
    }
    return node;
}

/* Work fills the rest of the run. */
static const struct node *add_share(struct run *run, struct region model, struct figures time)
{
    add_time(run, run->tree.root, (struct region){.name = "work"},
             time.amount / time.share - time.amount);
    return add_time(run, run->tree.root, model, time.amount);
}

static void add_samples(struct run *run, struct figures figures, int class)
{
    struct samples *samples = run->samples = samples_create();
    const struct region *region = calltree_region(
        &samples->tree, &(struct region){.name = "work", .linkage = "", .file = ""});
    samples->working_count = (uint64_t)figures.amount;
    samples->seconds = 1;
    samples->classes[class] = samples_function_to_fill(samples, region)->classes[class] =
        figures.share;
    samples->classes[INSTRUCTION_OTHER] = 1 - figures.share;
}

static void memory_access(struct run *run, struct figures figures)
{
    add_samples(run, figures, INSTRUCTION_MEMORY);
}

static void scalar(struct run *run, struct figures figures)
{
    add_samples(run, figures, INSTRUCTION_SCALAR);
}

static void waiting(struct run *run, struct figures figures)
{
    const struct node *node =
        add_share(run, (struct region){.type = TYPE_MPI, .name = "MPI_Recv"}, figures);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        values_add(run->profile,
                   (struct value){node->id, rank, 0, METRIC_LATE_SENDER, figures.amount / RANKS});
}

static void transfer(struct run *run, struct figures figures)
{
    run->trace = trace_create("");
    add_share(run, (struct region){.type = TYPE_MPI, .name = "MPI_Send"}, figures);
}

static void small_messages(struct run *run, struct figures figures)
{
    const struct node *node = add_share(run, (struct region){.type = TYPE_MPI, .name = "MPI_Send"},
                                        (struct figures){0.15, 1});
    values_add(run->profile, (struct value){node->id, 0, 0, METRIC_BYTES_SENT, 1});
    values_add(run->profile, (struct value){node->id, 0, 0, METRIC_VISITS, figures.amount});
    uint64_t small = (uint64_t)(figures.share * figures.amount);
    run->message_sizes[size_class(1024)] = small;
    run->message_sizes[size_class(1025)] = (uint64_t)figures.amount - small;
}

static struct file_use *add_file(struct run *run, struct figures time)
{
    add_share(run, (struct region){.type = TYPE_IO, .name = "write"},
              (struct figures){time.share, RANKS * time.amount});
    g_array_append_vals(run->files,
                        &(struct file_use){g_strdup("out"), .seconds[IO_WRITE] = time.amount}, 1);
    return &g_array_index(run->files, struct file_use, 0);
}

static void io(struct run *run, struct figures figures)
{
    add_file(run, figures);
}

static void small_accesses(struct run *run, struct figures figures)
{
    struct file_use *file = add_file(run, (struct figures){0.07, 1});
    file->calls[IO_WRITE] = (uint64_t)figures.amount;
    file->sizes[size_class(4096)] = (uint64_t)(figures.share * figures.amount);
    file->sizes[size_class(4097)] = file->calls[IO_WRITE] - file->sizes[size_class(4096)];
}

static const struct region parallel = {.type = TYPE_OMP, .traits = TRAIT_PARALLEL, .name = "team"};

static void barriers(struct run *run, struct figures figures)
{
    const struct node *team =
        add_time(run, run->tree.root, parallel, figures.amount / figures.share - figures.amount);
    add_time(run, team,
             (struct region){.type = TYPE_OMP, .traits = TRAIT_TEAM_BARRIER, .name = "barrier"},
             figures.amount);
}

static void idle_threads(struct run *run, struct figures figures)
{
    double in_teams = figures.amount / figures.share - figures.amount;
    const struct node *team = add_time(run, run->tree.root, parallel, in_teams / 2);
    add_time(run, run->tree.root, (struct region){.name = "serial"}, figures.amount);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        values_add(run->profile,
                   (struct value){team->id, rank, 1, METRIC_TIME, in_teams / 2 / RANKS});
}

static void add_usage(struct run *run, uint32_t rank, double peak_mb, double node_mb)
{
    struct usage usage = {rank, .peak_resident_bytes = (uint64_t)(peak_mb * MB),
                          .node_bytes = (uint64_t)(node_mb * MB)};
    g_array_append_val(run->usage, usage);
}

static void node_memory(struct run *run, struct figures figures)
{
    for (uint32_t rank = 0; rank < RANKS; rank++)
        add_usage(run, rank, figures.amount, RANKS * figures.amount / figures.share);
}

static void uneven_memory(struct run *run, struct figures figures)
{
    double mean = figures.amount / (1 + figures.share);
    add_usage(run, 0, figures.amount, 1e6);
    add_usage(run, 1, 2 * mean - figures.amount, 1e6);
}

static const struct rule {
    void (*fill)(struct run *run, struct figures figures);
    struct figures least;
    enum panel_topic panel;
    const char *words;
} rules[] = {
    {memory_access, {0.5, 100}, PANEL_CPU, "memory access, most in work"},
    {scalar, {0.3, 100}, PANEL_CPU, "scalar arithmetic, most in work"},
    {waiting, {0.1, 0.05}, PANEL_MPI, "waiting in MPI, most in MPI_Recv"},
    {transfer, {0.2, 0.05}, PANEL_MPI, "is no waiting, most in MPI_Send"},
    {small_messages, {0.8, 1000}, PANEL_MPI, "1 KiB or less, and most are sent by MPI_Send"},
    {io, {0.1, 0.05}, PANEL_IO, "I/O, most to out on rank 0"},
    {small_accesses, {0.8, 1000}, PANEL_IO, "4 KiB or less in out"},
    {barriers, {0.2, 0.05}, PANEL_THREADS, "at barriers, most at barrier"},
    {idle_threads, {0.3, 0.05}, PANEL_THREADS, "main thread is in serial"},
    {node_memory, {0.8, 100}, PANEL_MEMORY, "in use at the ranks' peaks, most by rank 0"},
    {uneven_memory, {0.5, 100}, PANEL_MEMORY, "the mean peak is used by rank 0"},
};

/* Also checks that no other advice is given. */
static bool is_advised(const struct rule *rule, double share_factor, double amount_factor)
{
    store_init(1 << 20);
    struct run *run = run_create();
    run_set_rank_count(run, RANKS);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        run_rank_to_fill(run, rank)->is_recorded = true;
    rule->fill(run, (struct figures){rule->least.share * share_factor,
                                     rule->least.amount * amount_factor});
    whole_run_conclude(run);
    struct results results;
    results_init(&results);
    struct analysis *analysis = analysis_create(run, NULL, results);
    struct explanation *explanation = explanation_create(analysis);
    struct overview *overview = overview_create(explanation);
    unsigned count = 0;
    for (unsigned topic = 0; topic < PANEL_COUNT; topic++)
        FOR_EACH (const char, advice, overview->panels[topic].advice) {
            ck_assert_msg(topic == rule->panel && strstr(advice, rule->words), "%s", advice);
            count++;
        }
    ck_assert_uint_le(count, 1);
    overview_destroy(overview);
    explanation_destroy(explanation);
    analysis_destroy(analysis);
    run_destroy(run);
    store_deinit();
    return count;
}

START_TEST(advice_starts_at_its_threshold)
{
    ck_assert(!is_advised(&rules[_i], 0.99, 10));
    ck_assert(is_advised(&rules[_i], 1.01, 10));
}
END_TEST

START_TEST(advice_needs_enough_to_rest_on)
{
    ck_assert(!is_advised(&rules[_i], 1.1, 0.99));
    ck_assert(is_advised(&rules[_i], 1.1, 1.01));
}
END_TEST

G_STATIC_ASSERT(G_N_ELEMENTS(rules) == GAUGE_COUNT);

SUITE(advice, G_N_ELEMENTS(rules), advice_starts_at_its_threshold, advice_needs_enough_to_rest_on)
