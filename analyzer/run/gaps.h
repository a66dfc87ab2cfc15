/* What the record of a run lacks, and why. explain/ puts it into words. */
#pragma once

#include "analyzer/run/omissions.h"
#include "runtime/format/records.h"
#include "runtime/support/loops.h"

enum damage { DAMAGE_NONE, DAMAGE_PARTIAL, DAMAGE_TOTAL }; /* how many events could not be read */

/* The first file at fault of a rank. */
struct damaged_file {
    uint32_t rank;
    enum damage damage;
    char *path;
};

/* An error is the message of a call that failed, or NULL. */
struct gaps {
    GPtrArray *writer_messages;          /* from finishing the experiment */
    GPtrArray *runtime_messages;         /* each once, whichever ranks gave it */
    GPtrArray *excluded_calls;           /* MPI calls that a filter left out */
    GPtrArray *unmatched_rules;          /* of the filter, on every rank */
    GArray *cut_ranks[TRACE_END_COUNT];  /* by cause: those whose trace ended early */
    GArray *lost_ranks[TRACE_END_COUNT]; /* those whose profile did too */
    GArray *far_ranks;                   /* read from another node, with no end marked */
    uint32_t process_flags;              /* that any rank has */
    uint64_t flushes;                    /* as the summaries count them */
    uint64_t unflushed_bytes;            /* the buffer that would have needed none */
    char *summary_path;
    char *summary_part_error; /* some ranks' summaries could be read, and others not */
    char *summary_error;      /* none could */
    char *trace_error;
    bool lacks_trace;                 /* although one was recorded */
    bool lacks_summaries;             /* beside a trace of ours */
    GArray *damaged_files;            /* by rank */
    uint64_t omitted[OMISSION_COUNT]; /* these three are of another tool's data */
    uint64_t samples;                 /* from which times are estimated */
    GPtrArray *unused_metrics;        /* their names */
    char *stored_window;              /* these two are of a Cube file; this in words, or NULL */
    bool lacks_visits;
};

void gaps_init(struct gaps *gaps);
void gaps_deinit(struct gaps *gaps);
