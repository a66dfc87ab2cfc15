/* The result model: all that is known of one experiment. Text, CSV, JSON and HTML render this. */
#pragma once

#include "analyzer/model/calltree.h"
#include "analyzer/model/metrics.h"
#include "runtime/format/records.h"

/* Times in the trace are nanoseconds since its start. */
#define NO_TIME INT64_MIN

enum damage { DAMAGE_NONE, DAMAGE_PARTIAL, DAMAGE_TOTAL }; /* how many events could not be read */

struct rank_facts {
    uint32_t rank;
    uint32_t thread_count;
    bool is_recorded;
    bool has_teams;
    enum damage damage;
    uint64_t damaged_location; /* these two name the first file at fault */
    char damaged_extension[4];
    int64_t init_enter;
    int64_t finalize_enter;
    int64_t last_time;
    double seconds;          /* recorded on its main thread */
    double parallel_seconds; /* of those, between MPI_Init and MPI_Finalize */
};

/* X(identifier, name in JSON) */
#define TALLIES(X)                                         \
    X(EVENTS, "events")                                    \
    X(MATCHED, "messages_matched")                         \
    X(UNMATCHED, "messages_unmatched")                     \
    X(AT_EDGE, "messages_at_window_edge")                  \
    X(UNRECORDED_PARTNER, "messages_with_unrecorded_rank") \
    X(HIDDEN, "messages_near_filtered_calls")              \
    X(FOREIGN, "messages_outside_world")                   \
    X(COLLECTIVES, "collectives_matched")                  \
    X(PARTIAL_COLLECTIVES, "collectives_left_out")         \
    X(VIOLATIONS, "clock_violations")                      \
    X(VIOLATIONS_LEFT, "clock_violations_after_alignment") \
    X(FLUSHES, "flushes")                                  \
    X(DROPPED_SAMPLES, "samples_dropped")

enum tally {
#define X(identifier, name) TALLY_##identifier,
    TALLIES(X)
#undef X
        TALLY_COUNT
};

struct traffic {
    uint32_t sender;
    uint32_t receiver;
    uint64_t messages;
    uint64_t bytes;
};

/* The waiting at one call path that another caused directly. */
struct blame {
    uint32_t cause;
    uint32_t symptom;
    enum metric metric;
    double seconds;
    uint8_t *waiters; /* a bit per rank */
};

struct clock_shift {
    uint32_t rank; /* the first that uses this clock */
    double offset_seconds;
    double drift; /* seconds per second */
};

struct throttled {
    const struct region *region;
    uint32_t ranks;
    uint32_t last_rank; /* of those */
    uint64_t calls;     /* recorded, on all ranks */
    double seconds;     /* of those, with what they called */
};

struct file_use {
    char *path;
    uint32_t rank;
    uint64_t calls[IO_DIRECTIONS];
    uint64_t bytes[IO_DIRECTIONS];
    double seconds[IO_DIRECTIONS];
    uint64_t sizes[SIZE_CLASSES];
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
    GArray *points; /* of struct usage_point, with nanoseconds for ticks */
};

/* POP's, as fractions. Each is NAN if it cannot be told. */
struct efficiency {
    double parallel;
    double load_balance;
    double communication;
    double serialisation;
    double transfer;
};

enum activity_share { SHARE_COMPUTE, SHARE_MPI, SHARE_WAITING, SHARE_IO, SHARE_TOOL, SHARE_COUNT };

struct finding {
    const char *kind;
    char *headline;
    GPtrArray *details;
    char *next_step;
    double stake_seconds;    /* what is to be gained; 0 for an account of where a job stopped */
    const struct node *node; /* may be NULL */
    enum metric metric;
    uint32_t rank; /* or NO_ID */
};

/* What the run was. Strings are never NULL. */
struct run_facts {
    char *program;
    char *command;
    char *creator;
    int64_t start_unix_seconds; /* 0 if not known */
    GPtrArray *hosts;
    bool is_ours;
    bool has_trace;
    bool is_complete;
    bool is_running;
    bool is_windowed; /* recording was paused or ended early on purpose */
    bool is_crowded;  /* cores are oversubscribed */
    bool has_hooks;
    bool watched_io;
    bool uses_mpi;
    uint64_t memory_bytes;
    double seconds;
    double traced_seconds;   /* less than `seconds` if the trace ended early */
    double overhead_seconds; /* on the rank with most; NAN if not known */
    uint32_t sample_hz;
};

/* Whether time outside all regions is the program's own, and not before its start or in a pause. */
static inline bool run_works_outside_regions(const struct run_facts *run)
{
    return run->is_ours && !run->has_hooks && !run->is_windowed;
}

struct analysis {
    struct run_facts run;
    struct calltree tree;
    uint32_t rank_count;
    GArray *ranks; /* of struct rank_facts, by rank */
    GMutex lock;   /* for the lists that workers add to */
    GArray *values;
    uint64_t tallies[TALLY_COUNT];
    GArray *traffic;
    uint64_t message_sizes[SIZE_CLASSES];
    GArray *blames;
    GArray *clock_shifts;
    GArray *throttled;
    GArray *files;
    GArray *usage;
    bool has_causes;
    struct samples *samples; /* NULL if the run was not sampled */
    struct score *score;
    struct stops *stops;       /* NULL if the run is complete */
    struct timeline *timeline; /* NULL unless it was asked for */

    struct totals *totals;
    struct efficiency efficiency;
    double shares[SHARE_COUNT]; /* seconds on the mean rank, start-up and shutdown apart */
    double startup_seconds;
    GPtrArray *findings;
    GPtrArray *notes;    /* what was missing, dropped or estimated */
    GPtrArray *warnings; /* those of the notes that tell of files that could not be read */
};

typedef struct analysis Analysis;

struct analysis *analysis_create(void);
void analysis_destroy(struct analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_destroy)

/* Only ever adds ranks. */
void analysis_set_rank_count(struct analysis *analysis, uint32_t count);

static inline struct rank_facts *analysis_rank(const struct analysis *analysis, uint32_t rank)
{
    return &g_array_index(analysis->ranks, struct rank_facts, rank);
}

uint32_t analysis_recorded_ranks(const struct analysis *analysis);

/* Whether the trace has every rank and every message, for as long as the run was recorded. */
bool analysis_has_whole_trace(const struct analysis *analysis);

/* Only then is all other time in MPI known to be no waiting. */
static inline bool analysis_knows_all_waits(const struct analysis *analysis)
{
    return analysis->run.is_complete && analysis_has_whole_trace(analysis);
}

/* These three are safe on any thread. A value of zero is left out. */
void analysis_add_value(struct analysis *analysis, struct value value);
void analysis_append(struct analysis *analysis, GArray *list, const void *element);
void analysis_count(struct analysis *analysis, enum tally tally, uint64_t count);

/* A note that is there already is not added again. */
void analysis_note(struct analysis *analysis, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A note that every command shows. */
void analysis_warn(struct analysis *analysis, const char *format, ...) G_GNUC_PRINTF(2, 3);
