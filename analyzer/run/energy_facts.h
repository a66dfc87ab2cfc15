/* What the nodes' energy counters gave over time. Only process 0 has it. */
#pragma once

#include "analyzer/run/selection.h"
#include "runtime/format/energy.h"

/* A value may be one update old, so over fewer updates than these a power is too uncertain. */
enum { LEAST_UPDATES = 10 };

struct energy_spell {
    struct time_span span;
    double watts;
    double read_share; /* of the span, over which `watts` is known */
};

/* A part of a node, or one GPU. */
struct energy_counter {
    enum energy_part part;
    char *name;
    uint32_t faults;
    uint32_t devices;
    double update_seconds;
    GArray *spells; /* in order, and apart, however many ranks have read it */
};

struct metered_node {
    char *host;
    GArray *ranks;         /* of uint32_t: the recorded ones */
    struct time_span span; /* from the start of the first of those to the end of the last */
    uint32_t visible_gpus; /* a bit for each that NVML was to read */
    GArray *counters;
};

/* Of struct metered_node. */
GArray *metered_nodes_create(void);
struct metered_node *metered_nodes_add(GArray *nodes, const char *host);

/* Makes it, if there is none. */
struct energy_counter *metered_node_counter(struct metered_node *node, enum energy_part part,
                                            const char *name);

/* Once all its spells are there: sorts them, and cuts off what is there twice. */
void energy_counter_settle(struct energy_counter *counter);

struct energy_reading {
    double joules;
    double seconds; /* for which the counter was read */
};

struct energy_reading energy_counter_within(const struct energy_counter *counter,
                                            struct time_span span);
