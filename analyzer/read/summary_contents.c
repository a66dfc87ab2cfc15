#include "analyzer/read/summary_contents.h"

#include <math.h>

#include "analyzer/read/energy_records.h"
#include "analyzer/read/profile.h"
#include "analyzer/read/samples.h"
#include "analyzer/read/stops.h"
#include "analyzer/read/summary_gpus.h"
#include "analyzer/shuffle/cluster.h"
#include "runtime/format/events.h"

enum { LEAST_SPEED_READINGS = 8 };

struct summary_reader {
    const struct summary *summary;
    struct run *run;
    double rate;
    GHashTable *paths;
    const struct sharing *sharing; /* may be NULL */
    GHashTable *throttled;         /* the index of each region's entry, plus one */
    GHashTable *hosts;             /* the index of each name */
};

static void add_throttled(const struct summary_reader *reader, const struct region *region,
                          const struct node_record *record)
{
    GArray *list = reader->run->throttled;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(reader->throttled, region));
    if (!number) {
        g_array_append_vals(list, &(struct throttled){.region = region}, 1);
        g_hash_table_insert(reader->throttled, (void *)region,
                            GUINT_TO_POINTER(number = list->len));
    }
    struct throttled *entry = &g_array_index(list, struct throttled, number - 1);
    uint64_t counted = record ? MIN(record->merged_visits, record->totals[0].visits) : 0;
    entry->calls += record ? record->totals[0].visits - counted : 0;
    entry->counted_calls += counted;
    if (record && entry->ranks && entry->last_rank == reader->summary->process->rank)
        entry->calls_before += record->totals[0].visits - counted;
    entry->seconds += record ? (double)record->totals[0].ticks / reader->rate : 0;
    entry->ranks +=
        !record && (!entry->ranks || entry->last_rank != reader->summary->process->rank);
    entry->last_rank = record ? entry->last_rank : reader->summary->process->rank;
}

static void add_node(const struct summary_reader *reader, const struct node_record *record)
{
    struct run *run = reader->run;
    const struct recorded_path *path = recorded_path(reader->paths, record->id);
    const struct region *region = path->region;
    uint32_t rank = reader->summary->process->rank;
    uint32_t thread = summary_thread_number(reader->summary, record->thread);
    if (thread == NO_ID)
        return;
    if (region && region->traits & TRAIT_THROTTLED)
        add_throttled(reader, region, record);
    uint64_t visits = record->totals[0].visits;
    uint64_t written =
        region && region->type == TYPE_TOOL ? 0 : visits - MIN(visits, record->merged_visits);
    bool is_counted = region && region->traits & TRAIT_THROTTLED && region->type == TYPE_MPI;
    struct path_totals totals = {
        .node = record->totals[0].ticks ? recorded_path_own(path, &run->tree) : path->node,
        .region = region,
        .rank = rank,
        .thread = thread,
        .seconds = (double)record->totals[0].ticks / reader->rate,
        .visits = is_counted ? written : visits,
        .bytes_sent = record->bytes_sent,
        .bytes_received = record->bytes_received,
        .buffer_bytes = record->buffer_bytes + written * visit_buffer_bytes(),
        .otf2_bytes = record->otf2_bytes + written * visit_otf2_bytes(record->region),
    };
    const struct divisions *divisions = sharing_find(reader->sharing, totals.node, thread);
    totals.parts = divisions ? divisions->whole : NULL;
    profile_add(run, &totals, run_rank(run, rank)->seconds);
    totals.visits = visits;
    if (is_counted)
        profile_add_counted(run, &totals,
                            calltree_child_at(&run->tree, path->node, region, path->site));
}

static void add_traffic(const struct summary *summary, struct run *run)
{
    FOR_EACH (const struct peer_record, peer, summary->records[RECORD_PEER])
        if (peer->messages_sent && peer->rank < run->rank_count)
            ledger_add(run->traffic, summary->process->rank,
                       &(struct traffic){summary->process->rank, peer->rank, peer->messages_sent,
                                         peer->bytes_sent});
    for (int class = 0; class < SIZE_CLASSES; class ++)
        run->message_sizes[class] += summary->process->message_sizes[class];
    run->tallies[TALLY_FOREIGN] += summary->process->foreign_messages;
    run->tallies[TALLY_DROPPED_SAMPLES] += summary->process->dropped_samples;
}

/* The files that have buffered calls, by id, with only those filled in. */
static GHashTable *buffered_uses(const struct summary_reader *reader)
{
    GHashTable *uses = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const struct buffered_record, record, reader->summary->records[RECORD_BUFFERED]) {
        struct file_use *use = g_hash_table_lookup(uses, GUINT_TO_POINTER(record->file));
        if (!use)
            g_hash_table_insert(uses, GUINT_TO_POINTER(record->file),
                                use = g_new0(struct file_use, 1));
        use->buffered_calls[record->direction] += record->calls;
        use->buffered_seconds[record->direction] += (double)record->ticks / reader->rate;
        use->is_estimated |= record->timed_calls < record->calls;
    }
    return uses;
}

static void add_files(const struct summary_reader *reader)
{
    g_autoptr(GHashTable) buffered = buffered_uses(reader);
    FOR_EACH (const struct file_record, record, reader->summary->records[RECORD_FILE]) {
        const struct file_use *start = g_hash_table_lookup(buffered, GUINT_TO_POINTER(record->id));
        struct file_use file = start ? *start : (struct file_use){0};
        file.rank = reader->summary->process->rank;
        for (int direction = 0; direction < IO_DIRECTIONS; direction++) {
            file.calls[direction] = record->totals[direction].calls;
            file.bytes[direction] = record->totals[direction].bytes;
            file.seconds[direction] = (double)record->totals[direction].ticks / reader->rate;
        }
        if (!start && !file.calls[IO_READ] && !file.calls[IO_WRITE] && !file.calls[IO_METADATA])
            continue;
        file.path = g_utf8_make_valid(record->path, -1);
        memcpy(file.sizes, record->sizes, sizeof file.sizes);
        g_array_append_val(reader->run->files, file);
    }
}

/* Since the run's start, for ticks since the rank's. */
static int64_t time_of(const struct summary_reader *reader, uint64_t ticks, uint64_t first_wall_ns)
{
    const struct clock_reading *start = &reader->summary->process->start;
    double ns = (double)(ticks - start->ticks) / reader->rate * 1e9;
    return (int64_t)(MIN(start->wall_ns - first_wall_ns, (uint64_t)1e18) + (uint64_t)MIN(ns, 1e18));
}

/* A rank that was killed while it thinned its points leaves some out of order. */
static void add_counts(const struct summary_reader *reader, const struct counts_record *record,
                       uint64_t first_wall_ns)
{
    const struct process_record *process = reader->summary->process;
    const struct count_point *before = record->points;
    for (uint64_t index = 1; index <= record->count; index++) {
        const struct count_point *point =
            index < record->count ? &record->points[index] : &record->latest;
        if (point->ticks <= before->ticks || before->ticks < process->start.ticks)
            continue;
        struct counted_spell spell = {{time_of(reader, before->ticks, first_wall_ns),
                                       time_of(reader, point->ticks, first_wall_ns)}};
        for (int counter = 0; counter < MAX_COUNTERS; counter++)
            spell.counts[counter] =
                point->totals[counter] - MIN(before->totals[counter], point->totals[counter]);
        ledger_add(reader->run->counts.spells, process->rank, &spell);
        before = point;
    }
}

static void add_usage(const struct summary_reader *reader, const struct usage_record *record,
                      uint64_t first_wall_ns)
{
    const struct process_record *process = reader->summary->process;
    struct usage usage = {
        .rank = process->rank,
        .cpus = record->cpus,
        .seconds =
            (double)(record->latest.ticks - MIN(process->start.ticks, record->latest.ticks)) /
            reader->rate,
        .cpu_seconds = (double)record->latest.cpu_ns / 1e9,
        .preemptions = record->latest.preemptions,
        .peak_resident_bytes = record->peak_resident_bytes,
        .node_bytes = record->node_bytes,
    };
    memcpy(usage.cpu_mask, record->cpu_mask, sizeof usage.cpu_mask);
    usage.host = GPOINTER_TO_UINT(g_hash_table_lookup(reader->hosts, process->host));
    uint64_t since = process->start.ticks;
    double weights = 0;
    for (uint32_t index = 0; index <= record->count; index++) {
        struct usage_point point = index < record->count ? record->points[index] : record->latest;
        if (point.ticks <= since)
            continue;
        usage.mean_resident_bytes += (double)point.resident_bytes * (double)(point.ticks - since);
        weights += (double)(point.ticks - since);
        since = point.ticks;
        point.ticks = time_of(reader, point.ticks, first_wall_ns);
        ledger_add(reader->run->usage_points, process->rank, &point);
    }
    usage.mean_resident_bytes /= MAX(weights, 1);
    g_array_append_val(reader->run->usage, usage);
}

static void add_core_time(const struct summary_reader *reader, const struct schedule_record *record)
{
    struct schedule_reading total = schedule_total(record);
    struct core_set cores;
    memcpy(cores.words, record->cpu_mask, sizeof cores.words);
    double seconds = (double)total.ticks / reader->rate;
    /* The kernel adds a wait for a core when it ends, so the first may have begun earlier. */
    struct core_time core_time = {
        .thread = summary_thread_number(reader->summary, record->thread),
        .node_cores = record->node_cores,
        .cores = &cores,
        .seconds = seconds,
        .cpu_seconds = MIN((double)total.cpu_ns / 1e9, seconds),
    };
    core_time.ready_seconds = MIN((double)total.ready_ns / 1e9, seconds - core_time.cpu_seconds);
    core_time.working_ready_seconds = MIN(record->working_ready_ms / 1e3, core_time.ready_seconds);
    if (record->speed.readings >= LEAST_SPEED_READINGS && record->speed.loops)
        core_time.loop_seconds =
            (double)record->speed.ticks / (double)record->speed.loops / reader->rate;
    if (core_time.thread != NO_ID && total.ticks)
        core_times_add(&reader->run->core_times, reader->summary->process->rank, core_time);
}

/* Calls are spread over threads that run side by side, so the busiest thread counts. */
static double overhead_seconds(const struct summary_reader *reader)
{
    const struct summary *summary = reader->summary;
    uint32_t thread_count = summary->records[RECORD_THREAD]->len;
    g_autofree double *ticks = g_new0(double, thread_count + 1);
    double most = 0;
    FOR_EACH (const struct node_record, node, summary->records[RECORD_NODE]) {
        const struct region *region = recorded_path(reader->paths, node->id)->region;
        uint32_t thread = summary_thread_number(summary, node->thread);
        if (!region || thread == NO_ID)
            continue;
        /* Beside its enter and leave, an event costs about half a call, and a count a quarter. */
        double counted = region->traits & TRAIT_THROTTLED ? (double)node->merged_visits : 0;
        double visits = (double)node->totals[0].visits - 0.75 * counted +
                        (double)node->buffer_bytes / (double)(2 * event_buffer_bytes(EVENT_SEND));
        ticks[thread] += region->type == TYPE_TOOL
                             ? (double)node->totals[0].ticks
                             : visits * (double)summary->process->visit_cost_ticks;
        most = MAX(most, ticks[thread]);
    }
    /* Timing a buffered call costs about four visits, and counting one a twentieth. */
    FOR_EACH (const struct buffered_record, record, summary->records[RECORD_BUFFERED]) {
        uint32_t thread = summary_thread_number(summary, record->thread);
        if (thread == NO_ID)
            continue;
        ticks[thread] += (4 * (double)record->timed_calls + (double)record->calls / 20) *
                         (double)summary->process->visit_cost_ticks;
        most = MAX(most, ticks[thread]);
    }
    return (most + (double)summary->process->tool_ticks) / reader->rate;
}

static void add_facts(const struct summary *summary, struct run *run, GHashTable *hosts)
{
    double rate = summary_ticks_per_second(summary);
    struct rank_facts *facts = run_rank_to_fill(run, summary->process->rank);
    facts->host = GPOINTER_TO_UINT(g_hash_table_lookup(hosts, summary->process->host));
    facts->is_recorded = true;
    facts->program =
        programs_add_rank(&run->programs, facts->rank, summary_text(summary, TEXT_PROGRAM),
                          summary_text(summary, TEXT_COMMAND));
    facts->thread_count = summary->records[RECORD_THREAD]->len;
    summary_gpus_add_streams(summary, run);
    FOR_EACH (const struct node_record, node, summary->records[RECORD_NODE])
        if (summary_thread_number(summary, node->thread) == 0)
            facts->seconds += (double)node->totals[0].ticks / rate;
    facts->parallel_seconds = summary->process->flags & PROCESS_MPI_STARTED
                                  ? (double)summary->process->parallel_ticks / rate
                                  : facts->seconds;
}

static void add_rank(const struct summary *summary, struct run *run, GHashTable *throttled,
                     GHashTable *hosts, uint64_t first_wall_ns)
{
    g_autoptr(GHashTable) paths = summary_paths(summary, &run->tree);
    g_autoptr(Sharing) sharing = sharing_create(summary, &run->tree);
    struct summary_reader reader = {
        summary, run, summary_ticks_per_second(summary), paths, sharing, throttled, hosts};
    if (sharing)
        sharing_add_errors(sharing, run->estimate_errors);
    FOR_EACH (const struct region_record, record, summary->records[RECORD_REGION]) {
        const struct region *region = record->flags & REGION_THROTTLED
                                          ? summary_region(summary, record->id, &run->tree)
                                          : NULL;
        if (region)
            add_throttled(&reader, region, NULL);
    }
    FOR_EACH (const struct node_record, record, summary->records[RECORD_NODE])
        add_node(&reader, record);
    summary_gpus_add_work(summary, run);
    add_traffic(summary, run);
    add_files(&reader);
    FOR_EACH (const struct usage_record, usage, summary->records[RECORD_USAGE])
        add_usage(&reader, usage, first_wall_ns);
    FOR_EACH (const struct counts_record, counts, summary->records[RECORD_COUNTS])
        add_counts(&reader, counts, first_wall_ns);
    FOR_EACH (const struct schedule_record, schedule, summary->records[RECORD_SCHEDULE])
        add_core_time(&reader, schedule);
    run->overhead_seconds = fmax(run->overhead_seconds, overhead_seconds(&reader));
    FOR_EACH (const struct thread_record, thread, summary->records[RECORD_THREAD])
        run->writing_seconds = fmax(run->writing_seconds, thread->writing_ms / 1e3);
    samples_read(summary, run);
    if (!run->is_complete)
        stops_read(summary, paths, sharing, run);
}

/* Version 0.1.0 also marked a trace as incomplete for ranks that never meant to record. */
static bool only_lacks_ranks(const struct summaries *summaries, const struct run *run)
{
    if (!(run->gaps.process_flags & PROCESS_MPI_STARTED) || run->gaps.writer_messages->len)
        return false;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < summaries->offsets->len; rank++) {
        g_autoptr(Summary) summary = summaries_load(summaries, rank);
        if (summary && !summary_is_complete(summary))
            return false;
        count += summary != NULL;
    }
    return count < run->rank_count;
}

void summary_contents_read(const struct summaries *summaries, struct run *run)
{
    run->is_complete = run->is_complete || only_lacks_ranks(summaries, run);
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned index = 0; index < run->hosts->len; index++)
        g_hash_table_insert(hosts, run->hosts->pdata[index], GUINT_TO_POINTER(index));
    run_forget_streams(run);
    g_autoptr(GHashTable) throttled = g_hash_table_new(NULL, NULL);
    g_auto(EnergyReader) energy = energy_reader_of(run->metered_nodes, summaries->first_wall_ns);
    for (uint32_t rank = 0; rank < summaries->offsets->len; rank++) {
        g_autoptr(Summary) summary = summaries_load(summaries, rank);
        if (summary)
            add_facts(summary, run, hosts);
        if (summary && cluster_self() == 0) {
            add_rank(summary, run, throttled, hosts, summaries->first_wall_ns);
            energy_reader_add(&energy, summary);
        }
    }
}
