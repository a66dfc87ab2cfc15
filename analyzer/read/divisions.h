/*
 * How one thread's stretches in one call path are divided among functions. A stretch is divided as
 * the samples are that fell into all those of its class and its phase. A phase is a run of periods
 * whose samples differ by no more than chance.
 */
#pragma once

#include "analyzer/graph/stretches.h"
#include "analyzer/run/calltree.h"
#include "runtime/format/records.h"

struct part {
    const struct node *node;
    double share;
};

struct divisions {
    const struct node *node; /* keeps what no sample explains */
    double sample_seconds;   /* that one stands for */
    double ticks_per_second;
    double slowdown;         /* its thread's time on a core or ready for one, over that on one */
    double working_slowdown; /* the same outside MPI: a lower bound, and close for long stretches */
    bool is_idle_by_default; /* so no more than its samples is work */
    double seconds;
    GArray *pools[STRETCH_CLASSES]; /* each by period, or NULL */
    GArray *whole; /* of struct part, whose shares add up to 1; a node may come more than once */
    double turn;
};

void divisions_destroy(struct divisions *divisions);

/* These two take the records in the order of their periods. `node` is what the sample stands for.
 */
void divisions_add_stretches(struct divisions *divisions, const struct stretch_record *record);
void divisions_add_samples(struct divisions *divisions, const struct stretch_record *record,
                           const struct node *node, bool is_sleep);

/* Once all is added, and `seconds` is set. Adds to `variances`, which has a double by region. */
void divisions_conclude(struct divisions *divisions, GHashTable *variances);

/* The function that has most of the stretches that no call has ended; NULL if none has. */
const struct node *divisions_find_last(const struct divisions *divisions);

/*
 * Writes one stretch as its parts. It ends so long after its process began. With `marks_visits`,
 * each part is a visit.
 */
void divisions_write(struct divisions *divisions, struct stretch_writer *writer, uint64_t ns,
                     int64_t end_ns, bool marks_visits);
