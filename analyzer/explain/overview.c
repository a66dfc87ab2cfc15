#include "analyzer/explain/overview.h"

#include <math.h>

#include "analyzer/analysis/rankings.h"
#include "analyzer/explain/energy.h"
#include "analyzer/explain/episodes.h"
#include "analyzer/explain/gpu_use.h"
#include "analyzer/explain/headline.h"
#include "analyzer/explain/machine.h"
#include "analyzer/explain/paths.h"
#include "analyzer/explain/verdict.h"
#include "analyzer/explain/words.h"

/* Advice needs at least this much to rest on. */
enum { LEAST_SAMPLES = 100, LEAST_CALLS = 1000, LEAST_RESIDENT_BYTES = 100 << 20 };
static const double LEAST_SECONDS = 0.05;
static const double LEAST_SHARE = 0.05;

static const double LEAST_TIMED_SECONDS = 0.001;

/* The largest of some amounts, and what it belongs to. */
struct leader {
    double amount;
    const void *item;
};

static void compete(struct leader *leader, double amount, const void *item)
{
    if (amount > leader->amount)
        *leader = (struct leader){amount, item};
}

static void set_gauge(struct overview *overview, enum gauge gauge, double value, char *subject)
{
    overview->gauges[gauge] = (struct reading_of_gauge){value, subject};
}

static void set_node_gauge(struct overview *overview, const struct run *run, enum gauge gauge,
                           double value, struct leader leader)
{
    const struct node *node = leader.item;
    if (node && leader.amount >= LEAST_SECONDS)
        set_gauge(overview, gauge, value,
                  path_text(&run->tree, node, node->region->type == TYPE_MPI ? 2 : 1));
}

/* A coupled job's commands stand as for its launcher. */
static char *command_text(const struct run *run)
{
    enum { MOST_COMMANDS = 4 };
    GString *text = g_string_new(run->command);
    for (unsigned id = 1; text->len && id < MIN(run->programs.list->len, MOST_COMMANDS + 1); id++)
        g_string_append_printf(
            text, " : %s", id < MOST_COMMANDS ? programs_get(&run->programs, id)->command : "...");
    return g_string_free(text, false);
}

static void describe_run(GArray *facts, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    uint32_t threads = 0;
    FOR_EACH_IN (const struct rank_facts, rank, analysis->run->ranks)
        threads = MAX(threads, rank->thread_count);
    g_autoptr(GDateTime) start =
        run->start_unix_seconds ? g_date_time_new_from_unix_utc(run->start_unix_seconds) : NULL;
    g_autofree char *date =
        start ? g_date_time_format(start, "%F %R UTC") : g_strdup("not recorded");
    g_autofree char *overhead = overhead_text(run);
    g_autofree char *command = command_text(run);
    g_autofree char *programs = run_is_coupled(run) ? programs_text(run) : NULL;
    add_fact(facts, "Command", "%s", *command ? command : "not recorded");
    if (programs)
        add_fact(facts, "Programs", "%s", programs);
    if (run->rank_count == 1)
        add_fact(facts, "Size", "1 %s with %s", run->uses_mpi ? "rank" : "process",
                 count_of(threads, "thread").text);
    else
        add_fact(facts, "Size", "%s on %s, %s%s a rank", count_of(run->rank_count, "rank").text,
                 count_of(run->hosts->len, "node").text, threads > 1 ? "up to " : "",
                 count_of(threads, "thread").text);
    if (run_lacks_ranks(run))
        add_fact(facts, "Recorded", "%s", count_of(run_recorded_ranks(run), "rank").text);
    add_fact(facts, "Started", "%s", date);
    add_fact(facts, "Duration", "%s", seconds_text(run->seconds).text);
    g_autofree char *steps = steps_text(analysis);
    if (steps)
        add_fact(facts, "Steps", "%s", steps);
    g_autoptr(Energy) energy = energy_of(analysis);
    g_autofree char *joules = energy_brief(energy);
    if (run->is_ours)
        add_fact(facts, "Energy", "%s", joules);
    add_fact(facts, "Overhead", "%s", overhead);
    add_fact(facts, "Record", "%s %s%s",
             run->is_running    ? "snapshot of a running"
             : run->is_complete ? "complete"
                                : "incomplete",
             run->trace ? "trace" : "profile", analysis->run->samples ? ", sampled" : "");
}

/* Advice on loops is for compiled code of the program's own. */
static char *loops_text(const struct samples *samples, const struct region *function)
{
    if (!function || function->traits & TRAIT_LIBRARY || g_str_has_suffix(function->file, ".py"))
        return NULL;
    double library_seconds = 0;
    g_autoptr(GArray) callees = rank_callees(samples, function, NULL);
    FOR_EACH_IN (const struct ranked, callee, callees)
        library_seconds += callee->weight;
    return library_seconds > samples_function(samples, function)->seconds / 2
               ? NULL
               : place_text(function);
}

static void describe_cpu(struct overview *overview, const struct samples *samples)
{
    struct panel *panel = &overview->panels[PANEL_CPU];
    double known = samples ? classified_seconds(samples->classes) : 0;
    panel->absence = samples ? "Too few samples to tell."
                             : "Not measured: the run was not sampled. Use `waitline run`.";
    if (!samples || known <= 0 || samples->working_count < LEAST_SAMPLES / 5)
        return;
    static const char *const labels[INSTRUCTION_CLASSES] = {
        NULL, "Scalar arithmetic", "Vector arithmetic", "Memory access", "Other"};
    for (int class = INSTRUCTION_SCALAR; class < INSTRUCTION_CLASSES; class ++)
        add_fact(panel->facts, labels[class], "%s",
                 percent_text(samples->classes[class] / known).text);
    add_fact(panel->facts, "Estimated from", "%s", count_of(samples->working_count, "sample").text);
    struct leader memory = {0};
    struct leader scalar = {0};
    FOR_EACH (const struct region, region, samples->tree.regions) {
        compete(&memory, samples_function(samples, region)->classes[INSTRUCTION_MEMORY], region);
        compete(&scalar, samples_function(samples, region)->classes[INSTRUCTION_SCALAR], region);
    }
    if (known < samples->seconds * LEAST_SHARE || samples->working_count < LEAST_SAMPLES)
        return;
    set_gauge(overview, GAUGE_MEMORY_ACCESS, samples->classes[INSTRUCTION_MEMORY] / known,
              loops_text(samples, memory.item));
    set_gauge(overview, GAUGE_SCALAR, samples->classes[INSTRUCTION_SCALAR] / known,
              loops_text(samples, scalar.item));
}

static void describe_messages(struct overview *overview, const struct analysis *analysis,
                              double seconds)
{
    enum { SMALL_CLASSES = 5 };
    uint64_t messages = 0;
    uint64_t small = 0;
    for (int class = 0; class < SIZE_CLASSES; class ++) {
        messages += analysis->run->message_sizes[class];
        small += class < SMALL_CLASSES ? analysis->run->message_sizes[class] : 0;
    }
    double bytes = analysis->totals->sums[METRIC_BYTES_SENT];
    GArray *facts = overview->panels[PANEL_MPI].facts;
    if (messages)
        add_fact(facts, "Messages", "%s, %s", number_text(messages).text, bytes_text(bytes).text);
    else
        add_fact(facts, "Messages", analysis->run->is_cube ? "not measured" : "none");
    if (messages && seconds >= LEAST_SECONDS && analysis_knows_all_waits(analysis))
        add_fact(facts, "Rate, waits apart", "%s/s a rank", bytes_text(bytes / seconds).text);
    struct leader sender = {0};
    FOR_EACH (const struct node, node, analysis->run->tree.nodes)
        if (analysis->totals->nodes[node->id].sums[METRIC_BYTES_SENT] > 0)
            compete(&sender, analysis->totals->nodes[node->id].sums[METRIC_VISITS], node);
    if (messages >= LEAST_CALLS && sender.item && !overview->lacks_cores &&
        analysis->breakdown.all.shares[SHARE_MPI] >= 2 * LEAST_SHARE * working_seconds(analysis))
        set_gauge(overview, GAUGE_SMALL_MESSAGES, (double)small / (double)messages,
                  path_text(&analysis->run->tree, sender.item, 2));
}

/* `seconds` is that of all ranks. */
static void add_mean(GArray *facts, const struct run *run, const char *label, double seconds)
{
    uint32_t ranks = run_recorded_ranks(run);
    if (seconds > 0)
        add_fact(facts, label, "%s%s", seconds_text(seconds / ranks).text,
                 ranks > 1 ? " a rank" : "");
    else
        add_fact(facts, label, "none");
}

static void describe_mpi(struct overview *overview, const struct analysis *analysis)
{
    struct panel *panel = &overview->panels[PANEL_MPI];
    panel->absence = "No MPI call was recorded.";
    if (!analysis->run->uses_mpi)
        return;
    double seconds[2] = {0, 0};
    double waited = 0;
    double waited_at_files = 0;
    double moving_seconds = 0;
    struct leader waiting = {0};
    struct leader transfer = {0};
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        const struct total *total = &analysis->totals->nodes[node->id];
        waited_at_files += node->region->type == TYPE_IO ? total_waiting(total) : 0;
        if (node->region->type != TYPE_MPI || node_is_within(node, TRAITS_STARTUP))
            continue;
        moving_seconds += node->region->traits & TRAIT_COLLECTIVE ? 0 : total_busy(total);
        seconds[!!(node->region->traits & TRAIT_COLLECTIVE)] += total->sums[METRIC_TIME];
        waited += total_waiting(total);
        compete(&waiting, total_waiting(total), node);
        compete(&transfer, total_busy(total), node);
    }
    uint32_t ranks = run_recorded_ranks(analysis->run);
    add_mean(panel->facts, analysis->run, "Collective", seconds[1]);
    add_mean(panel->facts, analysis->run, "Other calls", seconds[0]);
    if (run_has_waits(analysis->run) && !run_lacks_ranks(analysis->run))
        add_mean(panel->facts, analysis->run, "Waiting in both", waited);
    else
        add_fact(panel->facts, "Waiting in both", "not measured");
    if (waited_at_files > 0)
        add_mean(panel->facts, analysis->run, "Waiting at files", waited_at_files);
    describe_messages(overview, analysis, moving_seconds);
    if (run_lacks_ranks(analysis->run))
        return;
    set_node_gauge(overview, analysis->run, GAUGE_WAITING,
                   waited / ranks / working_seconds(analysis), waiting);
    if (!overview->lacks_cores && analysis_knows_all_waits(analysis))
        set_node_gauge(overview, analysis->run, GAUGE_TRANSFER,
                       analysis->breakdown.all.shares[SHARE_MPI] / working_seconds(analysis),
                       transfer);
}

static void add_transfers(struct panel *panel, const struct run *run, const struct file_total *all,
                          enum io_direction direction)
{
    uint64_t bytes = all->sum.bytes[direction];
    add_fact(panel->facts, direction == IO_READ ? "Read" : "Written", "%s",
             bytes ? exact_bytes_text(bytes).text : "nothing");
    if (!bytes || all->longest[direction] < LEAST_TIMED_SECONDS)
        return;
    add_fact(panel->facts, direction == IO_READ ? "Read rate" : "Write rate", "%s/s",
             bytes_text(file_rate(all, direction)).text);
    panel->footnote = rate_definition(run);
}

static void describe_io(struct overview *overview, const struct analysis *analysis)
{
    enum { SMALL_CLASSES = 6 };
    struct panel *panel = &overview->panels[PANEL_IO];
    panel->absence =
        analysis->run->watched_io ? "No file was read or written." : "Not measured in this run.";
    g_autoptr(GArray) files = rank_files(analysis);
    if (!files->len)
        return;
    struct file_total all = all_files(analysis);
    add_transfers(panel, analysis->run, &all, IO_READ);
    add_transfers(panel, analysis->run, &all, IO_WRITE);
    if (all.longest[IO_METADATA] >= LEAST_TIMED_SECONDS)
        add_fact(panel->facts, "Open, close, sync", "%s",
                 seconds_text(all.longest[IO_METADATA]).text);
    add_fact(panel->facts, "Files", "%s", number_text(files->len).text);
    const struct file_total *slowest = (const struct file_total *)files->data;
    double share = slowest->slowest_seconds / working_seconds(analysis);
    if (slowest->slowest_seconds < LEAST_SECONDS || share < LEAST_SHARE)
        return;
    g_autofree char *name = g_path_get_basename(slowest->sum.path);
    set_gauge(overview, GAUGE_IO,
              analysis->breakdown.all.shares[SHARE_IO] / working_seconds(analysis),
              analysis->run->rank_count == 1
                  ? g_strdup(name)
                  : g_strdup_printf("%s on rank %u", name, slowest->slowest_rank));
    uint64_t calls = slowest->sum.calls[IO_READ] + slowest->sum.calls[IO_WRITE];
    uint64_t small = 0;
    for (int class = 0; class < SMALL_CLASSES; class ++)
        small += slowest->sum.sizes[class];
    if (calls >= LEAST_CALLS)
        set_gauge(overview, GAUGE_SMALL_ACCESSES, (double)small / (double)calls,
                  g_steal_pointer(&name));
}

static void describe_threads(struct overview *overview, const struct analysis *analysis)
{
    struct panel *panel = &overview->panels[PANEL_THREADS];
    double in_teams = 0;
    double at_barriers = 0;
    double idle = 0;
    struct leader barrier = {0};
    struct leader serial = {0};
    FOR_EACH (const struct node, node, analysis->run->tree.nodes) {
        const double *sums = analysis->totals->nodes[node->id].sums;
        in_teams += node_is_within(node, TRAIT_PARALLEL) ? sums[METRIC_TIME] : 0;
        if (node->region->traits & TRAIT_TEAM_BARRIER) {
            at_barriers += sums[METRIC_TIME];
            compete(&barrier, sums[METRIC_TIME], node);
        } else if (!node_is_within(node, TRAITS_STARTUP)) {
            idle += sums[METRIC_OMP_IDLE];
            compete(&serial, sums[METRIC_OMP_IDLE], node);
        }
    }
    panel->absence = "No OpenMP region was recorded.";
    if (in_teams <= 0)
        return;
    add_fact(panel->facts, "All threads in teams", "%s", seconds_text(in_teams).text);
    add_fact(panel->facts, "Of that, at barriers", "%s", percent_text(at_barriers / in_teams).text);
    add_fact(panel->facts, "Workers idle", "%s", seconds_text(idle).text);
    set_node_gauge(overview, analysis->run, GAUGE_BARRIERS, at_barriers / in_teams, barrier);
    set_node_gauge(overview, analysis->run, GAUGE_IDLE_THREADS, idle / (idle + in_teams), serial);
}

static void describe_memory(struct overview *overview, const struct analysis *analysis)
{
    struct panel *panel = &overview->panels[PANEL_MEMORY];
    panel->absence = "Not measured in this run.";
    struct usage_total total = usage_total(analysis);
    if (!total.largest)
        return;
    bool is_alone = analysis->run->rank_count == 1;
    struct phrase peak = bytes_text((double)total.largest->peak_resident_bytes);
    add_fact(panel->facts, "Mean", "%s%s", bytes_text(total.mean_bytes).text,
             is_alone ? "" : " a rank");
    if (is_alone)
        add_fact(panel->facts, "Peak", "%s", peak.text);
    else
        add_fact(panel->facts, "Peak", "%s on rank %u", peak.text, total.largest->rank);
    add_fact(panel->facts, analysis->run->hosts->len == 1 ? "Of the node" : "Of the fullest node",
             "%s", percent_text(total.node_share).text);
    add_fact(panel->facts, "CPU use", "%s of a core%s", percent_text(total.cpu_share).text,
             is_alone ? "" : " a rank");
    if (total.largest->peak_resident_bytes < LEAST_RESIDENT_BYTES)
        return;
    set_gauge(overview, GAUGE_NODE_MEMORY, total.node_share,
              g_strdup_printf("rank %u", total.largest->rank));
    set_gauge(overview, GAUGE_UNEVEN_MEMORY,
              (double)total.largest->peak_resident_bytes / total.mean_peak_bytes - 1,
              g_strdup_printf("rank %u", total.largest->rank));
}

struct overview *overview_create(const struct explanation *explanation)
{
    const struct analysis *analysis = explanation->analysis;
    static const char *const titles[PANEL_COUNT] = {"CPU", "Accelerators",       "MPI",
                                                    "I/O", "Threads and OpenMP", "Memory"};
    struct overview *overview = g_new0(struct overview, 1);
    overview->facts = facts_create();
    overview->lacks_cores = analysis->run->is_crowded || tells_of_starvation(explanation);
    overview->verdict = verdict_text(explanation);
    for (int topic = 0; topic < PANEL_COUNT; topic++)
        overview->panels[topic] = (struct panel){titles[topic], facts_create(), NULL,
                                                 g_ptr_array_new_with_free_func(g_free)};
    describe_run(overview->facts, analysis);
    describe_cpu(overview, analysis->run->samples);
    describe_gpus(&overview->panels[PANEL_GPU], analysis);
    describe_mpi(overview, analysis);
    describe_io(overview, analysis);
    describe_threads(overview, analysis);
    describe_memory(overview, analysis);
    static const enum panel_topic whole_run_topics[] = {PANEL_CPU, PANEL_IO, PANEL_MEMORY};
    for (size_t index = 0; index < G_N_ELEMENTS(whole_run_topics); index++)
        if (selection_is_part(&analysis->run->selection))
            overview->panels[whole_run_topics[index]].absence = "Kept only for the whole run.";
    for (int topic = 0; topic < PANEL_COUNT; topic++)
        advise(overview->gauges, topic, overview->panels[topic].advice);
    return overview;
}

void overview_destroy(struct overview *overview)
{
    g_array_unref(overview->facts);
    g_free(overview->verdict);
    for (int topic = 0; topic < PANEL_COUNT; topic++) {
        g_array_unref(overview->panels[topic].facts);
        g_ptr_array_unref(overview->panels[topic].advice);
    }
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
        g_free(overview->gauges[gauge].subject);
    g_free(overview);
}
