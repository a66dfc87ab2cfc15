#include "analyzer/analysis/energy.h"

#include <math.h>

/* A counter must have been read for so much of its node's time, and for so long. */
static const double LEAST_READ_SHARE = 0.5;
static const double LEAST_SECONDS = 0.1;

static const struct energy_sum NOTHING = {NAN, NAN, {NAN, NAN, NAN, NAN, NAN}, NAN, NAN};

static double node_seconds(const struct metered_node *node)
{
    return to_seconds(node->span.until - node->span.from);
}

/* LACK_COUNT if the counter can be used. */
static enum energy_lack lack_of(const struct metered_node *node,
                                const struct energy_counter *counter)
{
    struct energy_reading reading = energy_counter_within(counter, node->span);
    double least = MAX(LEAST_UPDATES * counter->update_seconds, LEAST_SECONDS);
    if (reading.joules > 0 && reading.seconds >= MAX(least, LEAST_READ_SHARE * node_seconds(node)))
        return LACK_COUNT;
    if (counter->faults & ENERGY_DENIED)
        return LACK_PERMISSION;
    if (counter->faults & ENERGY_NO_LIBRARY)
        return LACK_LIBRARY;
    if (counter->faults & ENERGY_UNSUPPORTED)
        return LACK_SUPPORT;
    if (counter->faults)
        return LACK_READINGS;
    if (LEAST_READ_SHARE * node_seconds(node) < least)
        return LACK_TIME;
    bool is_nameless_gpu = node->visible_gpus && counter->part == ENERGY_GPUS && !*counter->name;
    return reading.joules > 0 || is_nameless_gpu ? LACK_READINGS : LACK_MOTION;
}

/* A bit for each part that belongs in the node's sum, if it can be used. */
static uint32_t parts_to_sum(const struct metered_node *node)
{
    FOR_EACH_IN (const struct energy_counter, counter, node->counters)
        if (counter->part == ENERGY_NODE && lack_of(node, counter) == LACK_COUNT)
            return 1 << ENERGY_NODE;
    return 1 << ENERGY_PACKAGES | 1 << ENERGY_MEMORY | 1 << ENERGY_GPUS;
}

static void add_to(double *sum, double amount)
{
    *sum = isnan(*sum) ? amount : isnan(amount) ? *sum : *sum + amount;
}

static void add_counter(struct energy *energy, struct node_energy *own,
                        const struct energy_counter *counter, uint32_t wanted)
{
    struct energy_sum *sum = &own->sum;
    struct energy_reading reading = energy_counter_within(counter, own->node->span);
    double read_share = MIN(reading.seconds / sum->seconds, 1);
    add_to(&sum->part_joules[counter->part], reading.joules / read_share);
    sum->gpus += counter->part == ENERGY_GPUS ? counter->devices : 0;
    if (!(wanted & 1 << counter->part))
        return;
    add_to(&sum->joules, reading.joules / read_share);
    sum->parts |= 1 << counter->part;
    sum->read_share = fmin(sum->read_share, read_share);
    energy->faults |= counter->faults;
    energy->update_seconds = MAX(energy->update_seconds, counter->update_seconds);
}

static struct node_energy sum_node(struct energy *energy, const struct metered_node *node)
{
    struct node_energy own = {node, NOTHING};
    own.sum.seconds = node_seconds(node);
    uint32_t wanted = parts_to_sum(node);
    enum energy_lack lacks[ENERGY_PARTS];
    for (int part = 0; part < ENERGY_PARTS; part++)
        lacks[part] = LACK_COUNT;
    FOR_EACH_IN (const struct energy_counter, counter, node->counters) {
        enum energy_lack lack = lack_of(node, counter);
        if (lack == LACK_COUNT)
            add_counter(energy, &own, counter, wanted);
        lacks[counter->part] = MIN(lacks[counter->part], lack);
    }
    /* A monitor that took over at the very end has not learnt the GPUs' names. */
    if (node->visible_gpus)
        lacks[ENERGY_GPUS] = own.sum.gpus >= (uint32_t)__builtin_popcount(node->visible_gpus)
                                 ? LACK_COUNT
                             : lacks[ENERGY_GPUS] == LACK_COUNT ? LACK_READINGS
                                                                : lacks[ENERGY_GPUS];
    for (int part = 0; part < ENERGY_PARTS; part++)
        if (lacks[part] != LACK_COUNT && (wanted | 1 << ENERGY_NODE) & 1 << part)
            energy->lacks[part][lacks[part]]++;
    /* Beside its other parts, a part that no run can read leaves the runs alike. */
    energy->is_whole &= !isnan(own.sum.joules) &&
                        (!(own.sum.parts & 1 << ENERGY_GPUS) || lacks[ENERGY_GPUS] == LACK_COUNT);
    return own;
}

/* By rank: for how long its main thread waited in MPI. NULL unless all waits are known. */
static double *list_waiting(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    if (!analysis_knows_all_waits(analysis) || run->is_windowed || !run->uses_mpi)
        return NULL;
    double *seconds = g_new0(double, run->rank_count);
    FOR_EACH_ROW (const struct value, value, analysis->values) {
        const struct node *node = calltree_node(&run->tree, value->node);
        if (metric_is_wait(value->metric) && !value->thread && node->region->type == TYPE_MPI)
            seconds[value->rank] += value->amount;
    }
    return seconds;
}

/* Each rank has an equal part of its node's mean power, whether it works or waits. */
static void estimate_waiting(struct energy *energy, const struct analysis *analysis)
{
    g_autofree double *waiting = list_waiting(analysis);
    if (!waiting)
        return;
    FOR_EACH_IN (struct node_energy, own, energy->nodes) {
        double seconds = 0;
        FOR_EACH_IN (const uint32_t, rank, own->node->ranks)
            seconds += waiting[*rank] / own->node->ranks->len;
        own->sum.waiting_joules = energy_watts(&own->sum) * MIN(seconds, own->sum.seconds);
        add_to(&energy->sum.waiting_joules, own->sum.waiting_joules);
    }
}

static void add_node(struct energy *energy, const struct energy_sum *own)
{
    struct energy_sum *sum = &energy->sum;
    energy->is_uneven |= energy->measured_nodes++ && own->parts != sum->parts;
    add_to(&sum->joules, own->joules);
    for (int part = 0; part < ENERGY_PARTS; part++)
        add_to(&sum->part_joules[part], own->part_joules[part]);
    sum->seconds = fmax(sum->seconds, own->seconds);
    sum->read_share = fmin(sum->read_share, own->read_share);
    sum->parts |= own->parts;
    sum->gpus += own->gpus;
}

struct energy *energy_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct energy *energy = g_new(struct energy, 1);
    *energy = (struct energy){NOTHING, LIST_OF(node_energy)};
    if (selection_is_part(&run->selection))
        return energy;
    energy->is_whole = !run_lacks_ranks(run);
    FOR_EACH_IN (const struct metered_node, node, run->metered_nodes) {
        struct node_energy own = sum_node(energy, node);
        g_array_append_val(energy->nodes, own);
        if (!isnan(own.sum.joules))
            add_node(energy, &own.sum);
    }
    energy->is_whole &= energy->measured_nodes && !energy->is_uneven;
    if (energy->measured_nodes)
        estimate_waiting(energy, analysis);
    return energy;
}

void energy_destroy(struct energy *energy)
{
    g_array_unref(energy->nodes);
    g_free(energy);
}

static int64_t shift_of(const struct analysis *analysis, const struct metered_node *node)
{
    return analysis->usage_shifts_ns[g_array_index(node->ranks, uint32_t, 0)];
}

struct time_span node_aligned_span(const struct analysis *analysis, const struct metered_node *node)
{
    int64_t shift = shift_of(analysis, node);
    return (struct time_span){node->span.from + shift, node->span.until + shift};
}

void node_trace_power(const struct analysis *analysis, const struct metered_node *node,
                      int64_t from, int64_t bin_ns, double *watts, int bins)
{
    uint32_t wanted = parts_to_sum(node);
    bool is_first = true;
    for (int bin = 0; bin < bins; bin++)
        watts[bin] = NAN;
    from -= shift_of(analysis, node);
    FOR_EACH_IN (const struct energy_counter, counter, node->counters) {
        if (!(wanted & 1 << counter->part) || lack_of(node, counter) != LACK_COUNT)
            continue;
        for (int bin = 0; bin < bins; bin++) {
            struct time_span span = {from + bin * bin_ns, from + (bin + 1) * bin_ns};
            struct energy_reading reading =
                energy_counter_within(counter, span_common(span, node->span));
            watts[bin] = (is_first ? 0 : watts[bin]) +
                         (reading.seconds > 0 ? reading.joules / reading.seconds : NAN);
        }
        is_first = false;
    }
}
