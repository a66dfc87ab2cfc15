/*
 * The facts of one run: what was recorded, and nothing that has to be worked out from two ranks'
 * events. Only read/ fills them in; all later code has a const pointer.
 */
#pragma once

#include "analyzer/run/calltree.h"
#include "analyzer/run/core_times.h"
#include "analyzer/run/counts.h"
#include "analyzer/run/energy_facts.h"
#include "analyzer/run/gaps.h"
#include "analyzer/run/programs.h"
#include "analyzer/run/samples.h"
#include "analyzer/run/selection.h"
#include "analyzer/run/stops.h"
#include "analyzer/run/tallies.h"
#include "analyzer/run/trace.h"
#include "analyzer/run/values.h"

/* Times in the trace are nanoseconds since its start. */
#define NO_TIME INT64_MIN

enum { MOST_METRICS = 1024 };

struct rank_facts {
    uint32_t rank;
    uint32_t thread_count;
    uint32_t first_stream; /* among the run's */
    uint32_t stream_count;
    uint64_t peak_gpu_bytes; /* 0 if no allocation was recorded */
    uint32_t program;        /* if it is recorded */
    uint32_t host;           /* among the run's, as the summaries have it; else NO_ID */
    uint32_t program_string; /* its name among the trace's strings, or NO_ID */
    bool is_recorded;
    bool has_teams;
    bool has_exclusive_locks; /* on windows */
    uint32_t told_roles; /* a bit for each enum wait_role whose calls have events to show for whom
                            they wait */
    enum damage damage;
    uint64_t damaged_location; /* these two name the first file at fault */
    char damaged_extension[4];
    int64_t first_time;
    int64_t init_enter;
    int64_t init_leave;
    int64_t finalize_enter;
    int64_t last_time;
    struct time_span window; /* what the figures are of */
    double outside_seconds; /* with a window: what the summaries show outside all regions, or NAN */
    int64_t blind_wait_ns;  /* in waits for requests that have no events */
    int64_t mute_ns;        /* in other calls that can wait, to which another tool gave none */
    double seconds;         /* recorded on its main thread */
    double parallel_seconds; /* of those, between MPI_Init and MPI_Finalize */
};

/* Between MPI_Init and MPI_Finalize, on the rank's clock. It is empty if the rank has no events. */
static inline struct time_span rank_parallel_span(const struct rank_facts *rank)
{
    return (struct time_span){rank->init_leave != NO_TIME ? rank->init_leave : rank->first_time,
                              rank->finalize_enter != NO_TIME ? rank->finalize_enter
                                                              : rank->last_time};
}

struct traffic {
    uint32_t sender;
    uint32_t receiver;
    uint64_t messages;
    uint64_t bytes;
};

struct throttled {
    const struct region *region;
    uint32_t ranks;
    uint32_t last_rank;     /* of those */
    uint64_t calls;         /* recorded, on all ranks */
    double seconds;         /* of those, with what they called */
    uint64_t counted_calls; /* of an MPI function, since */
    uint64_t calls_before;  /* recorded, on the ranks that throttled it */
};

struct file_use {
    char *path;
    uint32_t rank;
    uint64_t calls[IO_DIRECTIONS];
    uint64_t bytes[IO_DIRECTIONS];
    double seconds[IO_DIRECTIONS];
    uint64_t sizes[SIZE_CLASSES];
    /* The program's own calls of stdio, Fortran or C++ streams; the time is beside the kernel's. */
    uint64_t buffered_calls[IO_METADATA];
    double buffered_seconds[IO_METADATA];
    bool is_estimated; /* only some of those were timed */
};

struct usage {
    uint32_t rank;
    uint32_t host;
    uint32_t cpus;
    uint64_t cpu_mask[16];
    double seconds;
    double cpu_seconds;
    uint64_t preemptions;
    double mean_resident_bytes;
    uint64_t peak_resident_bytes;
    uint64_t node_bytes;
};

/* What a region adds to a rank's trace. */
struct region_use {
    uint32_t rank;
    uint32_t region;
    uint64_t visits;
    uint64_t buffer_bytes;
    uint64_t otf2_bytes;
    double seconds;
};

struct flush {
    uint32_t location;
    int64_t start;
    int64_t end;
};

/* The first host that had more threads than cores. */
struct crowding {
    uint32_t host;
    uint32_t cores;
    uint64_t threads;
    uint64_t preemptions;
    bool has_teams;
};

/* Strings are never NULL. With several processes, only process 0 has all ranks in its lists. */
struct run {
    char *program; /* these two are the first rank's */
    char *command;
    struct programs programs;
    char *creator;
    int64_t start_unix_seconds; /* 0 if not known */
    GPtrArray *hosts;
    bool is_ours;
    bool is_cube;          /* a Cube file's profile, which has no messages and no files */
    bool has_stored_waits; /* these two are of such a file */
    bool lacks_some_waits;
    bool is_complete;
    bool is_running;
    bool is_windowed;  /* recording was paused or ended early on purpose */
    bool is_trace_cut; /* the trace ended before the profile did */
    bool is_crowded;   /* cores are oversubscribed */
    bool has_hooks;
    bool has_estimates; /* samples share out the time between calls */
    bool watched_io;
    bool uses_mpi;
    uint64_t memory_bytes;
    double seconds;
    double traced_seconds;   /* less than `seconds` if the trace ended early */
    double overhead_seconds; /* on the rank with most; NAN if not known */
    double writing_seconds;  /* of the trace after the run, likewise; 0 if not known */
    uint32_t sample_hz;
    struct crowding crowding;
    struct selection selection;

    struct calltree tree;
    GArray *metrics;      /* of struct metric_description: ours, then another tool's counters */
    GPtrArray *node_maps; /* on process 0: by process, its nodes' ids in this one's tree */
    uint32_t rank_count;
    GArray *ranks;          /* of struct rank_facts, by rank; on all processes */
    struct ledger *profile; /* of struct value, by rank; several may have one place */
    struct ledger
        *region_uses; /* by rank and region; a region may come more than once for a rank */
    uint64_t tallies[TALLY_COUNT];
    struct ledger *traffic; /* by sender and receiver */
    uint64_t message_sizes[SIZE_CLASSES];
    GArray *streams; /* by rank and thread; on all processes */
    GArray *throttled;
    GArray *files;
    GArray *usage;               /* by rank */
    struct ledger *usage_points; /* of struct usage_point, by rank; nanoseconds for ticks */
    struct counts counts;
    GArray *metered_nodes;
    GArray *flushes;         /* by location and time; on all processes */
    struct trace *trace;     /* NULL if there is none */
    struct samples *samples; /* NULL if the run was not sampled */
    GArray *estimate_errors; /* by region: the standard error, in seconds, on its worst rank */
    struct stops *stops;     /* NULL if the run is complete */
    struct core_times core_times;
    struct gaps gaps;
};

struct run *run_create(void);
void run_destroy(struct run *run);

/* Drops the profile, and all else that is summed over the whole run. */
void run_forget_totals(struct run *run);

static inline const struct metric_description *run_metric(const struct run *run, uint32_t metric)
{
    return &g_array_index(run->metrics, struct metric_description, metric);
}

/*
 * The metric for another tool's counter, whose unit is as that tool spells it; NO_ID if there are
 * too many. Counters of one name are one.
 */
uint32_t run_add_counter(struct run *run, const char *name, const char *unit, enum joining joining);

/* Only ever adds ranks. */
void run_set_rank_count(struct run *run, uint32_t count);

static inline struct rank_facts *run_rank_to_fill(struct run *run, uint32_t rank)
{
    return &g_array_index(run->ranks, struct rank_facts, rank);
}

static inline const struct rank_facts *run_rank(const struct run *run, uint32_t rank)
{
    return &g_array_index(run->ranks, struct rank_facts, rank);
}

/* Ranks must come in order. The stream has its strings, its node's GPUs, its rank and its thread.
 */
void run_add_stream(struct run *run, struct stream stream);
void run_forget_streams(struct run *run);

/* NULL if that thread is none. */
const struct stream *run_stream(const struct run *run, uint32_t rank, uint32_t thread);

static inline bool run_has_gpus(const struct run *run)
{
    return run->tree.gpus != NULL;
}

uint32_t run_recorded_ranks(const struct run *run);

/* Of uint32_t: the ranks that were recorded, or else the others. */
GArray *run_list_ranks(const struct run *run, bool are_recorded);

/* A number that the ranks of one node share; NO_ID if it is not known. */
static inline uint32_t run_host_of(const struct run *run, uint32_t rank)
{
    const struct trace *trace = run->trace;
    if (!run_rank(run, rank)->is_recorded || run_rank(run, rank)->host != NO_ID || !trace)
        return run_rank(run, rank)->host;
    return trace_location(trace, trace->first_locations[rank])->host;
}

/* "unknown" if it is. */
const char *run_host_name(const struct run *run, uint32_t rank);

/* The part that was chosen, now or when the run was exported; empty for the whole. */
char *run_window_text(const struct run *run);

static inline bool run_has_waits(const struct run *run)
{
    return run->trace || run->has_stored_waits;
}

static inline bool run_lacks_ranks(const struct run *run)
{
    return run_recorded_ranks(run) < run->rank_count;
}

static inline bool run_is_coupled(const struct run *run)
{
    return run->programs.list->len > 1;
}

/* NULL unless the run is coupled, and the rank recorded. */
static inline const struct program *run_program_of(const struct run *run, uint32_t rank)
{
    return run_is_coupled(run) && run_rank(run, rank)->is_recorded
               ? programs_get(&run->programs, run_rank(run, rank)->program)
               : NULL;
}

/* On process 0: where a node from this rank's process stands in the tree. */
uint32_t run_home_node(const struct run *run, uint32_t rank, uint32_t node);

/* On process 0: adds the other processes' values, with their nodes at home. All must call it. */
void run_gather_values(const struct run *run, struct ledger *values);

/* Whether time outside all regions is the program's own, and not before its start or in a pause. */
static inline bool run_works_outside_regions(const struct run *run)
{
    return run->is_ours && !run->has_hooks && !run->is_windowed;
}

/* Without hooks, only the samples tell functions apart. */
static inline bool run_prefers_samples(const struct run *run)
{
    return run->samples && run->samples->seconds > 0 && !run->has_hooks;
}

/* Whether they do so only in their own tree, as with a filter, and in earlier formats. */
static inline bool run_has_loose_samples(const struct run *run)
{
    return run_prefers_samples(run) && !run->has_estimates;
}

/* 0 for a region whose time was measured. */
static inline double run_estimate_error(const struct run *run, const struct region *region)
{
    return region->id < run->estimate_errors->len
               ? g_array_index(run->estimate_errors, double, region->id)
               : 0;
}
