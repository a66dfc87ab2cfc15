#include "analyzer/read/energy_records.h"

struct energy_reader energy_reader_of(GArray *nodes, uint64_t first_wall_ns)
{
    return (struct energy_reader){
        nodes, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), first_wall_ns};
}

/* Containers on one node have names of their own, and one kernel. */
static struct metered_node *node_of(struct energy_reader *reader,
                                    const struct process_record *process)
{
    const char *key = *process->boot_id ? process->boot_id : process->host;
    unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->places, key));
    if (place)
        return &g_array_index(reader->nodes, struct metered_node, place - 1);
    g_hash_table_insert(reader->places, g_strdup(key), GUINT_TO_POINTER(reader->nodes->len + 1));
    return metered_nodes_add(reader->nodes, process->host);
}

/* Since the run's start. */
static int64_t time_of(const struct energy_reader *reader, const struct summary *summary,
                       uint64_t ticks)
{
    const struct clock_reading *start = &summary->process->start;
    double ns =
        (double)(ticks - MIN(start->ticks, ticks)) * 1e9 / summary_ticks_per_second(summary);
    return (int64_t)(MIN(start->wall_ns - reader->first_wall_ns, (uint64_t)1e18) +
                     (uint64_t)MIN(ns, 1e18));
}

/* A monitor that was killed while it thinned its points leaves some out of order. */
static void add_spells(const struct energy_reader *reader, const struct summary *summary,
                       const struct energy_record *record, GArray *spells)
{
    const struct energy_point *before = record->points;
    const struct energy_point *last = &record->readings[record->latest];
    double least_ticks =
        LEAST_UPDATES * (double)record->update_ns / 1e9 * summary_ticks_per_second(summary);
    for (uint32_t index = 1; index <= record->count; index++) {
        const struct energy_point *point = index < record->count ? &record->points[index] : last;
        if (point->ticks <= before->ticks || point->counted_ticks < before->counted_ticks ||
            point->microjoules < before->microjoules)
            continue;
        if (point != last &&
            (double)MIN(point->ticks - before->ticks, last->ticks - point->ticks) < least_ticks)
            continue;
        double counted = (double)(point->counted_ticks - before->counted_ticks);
        double joules = (double)(point->microjoules - before->microjoules) / 1e6;
        if (counted > 0)
            g_array_append_vals(
                spells,
                &(struct energy_spell){{time_of(reader, summary, before->ticks),
                                        time_of(reader, summary, point->ticks)},
                                       joules / counted * summary_ticks_per_second(summary),
                                       MIN(counted / (double)(point->ticks - before->ticks), 1)},
                1);
        before = point;
    }
}

void energy_reader_add(struct energy_reader *reader, const struct summary *summary)
{
    const struct process_record *process = summary->process;
    struct metered_node *node = node_of(reader, process);
    g_array_append_val(node->ranks, process->rank);
    node->span = span_around(
        node->span, (struct time_span){time_of(reader, summary, process->start.ticks),
                                       time_of(reader, summary, summary_end_ticks(summary))});
    FOR_EACH (const struct energy_record, record, summary->records[RECORD_ENERGY]) {
        struct energy_counter *counter = metered_node_counter(node, record->part, record->name);
        node->visible_gpus |= record->visible_gpus;
        counter->faults |= record->faults;
        counter->devices = MAX(counter->devices, record->devices);
        counter->update_seconds = MAX(counter->update_seconds, (double)record->update_ns / 1e9);
        add_spells(reader, summary, record, counter->spells);
    }
}

void energy_reader_deinit(struct energy_reader *reader)
{
    FOR_EACH_IN (const struct metered_node, node, reader->nodes)
        FOR_EACH_IN (struct energy_counter, counter, node->counters)
            energy_counter_settle(counter);
    g_hash_table_unref(reader->places);
}
