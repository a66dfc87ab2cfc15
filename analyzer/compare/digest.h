/* A digest is all that a comparison needs of one run. It is small enough to keep as a baseline. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/compare/energy_use.h"

enum { DIGEST_CALLERS = 3, DIGEST_SEGMENTS = 10, MOST_RUNS = 500, MOST_BASELINE_FUNCTIONS = 200 };

/* A function's own seconds, over the ranks. A rank's are those of its slowest thread. */
struct figures {
    double visits; /* on all ranks; 0 if they are not known */
    double mean;   /* these two include its waiting */
    double least;
    double busy_mean; /* these two do not; in a profile they are the least, if it can wait */
    double busy_most;
    double critical;
    uint32_t busiest_rank;
};

struct digest_caller {
    uint32_t function;
    double share; /* 0 if there is none */
};

struct digest_function {
    char *name; /* the short one */
    char *stem; /* that, without what tells it from namesakes */
    char *full_name;
    char *file; /* without its folders */
    uint32_t line;
    enum region_type type;
    bool can_wait;
    bool is_throttled; /* its time is then its callers' */
    struct figures figures;
    struct digest_caller callers[DIGEST_CALLERS];
};

struct digest_finding {
    char *kind;
    char *headline;
    GPtrArray *functions; /* short names */
    double gain_seconds;  /* NAN without a replay */
};

/* What two runs should have alike. */
enum condition {
    CONDITION_PROGRAM,
    CONDITION_ARGUMENTS,
    CONDITION_THREADS,
    CONDITION_HOSTS,
    CONDITION_RECORDING,
    CONDITION_WINDOW,
    CONDITION_COUNT,
};

/* X(member of struct efficiency, words) */
#define DIGEST_EFFICIENCIES(X)      \
    X(parallel, "parallel")         \
    X(load_balance, "load balance") \
    X(communication, "communication") X(serialisation, "serialisation") X(transfer, "transfer")

typedef struct digest {
    char *source; /* the path that it was read from */
    char *conditions[CONDITION_COUNT];
    uint32_t ranks;
    double seconds;          /* on the longest rank, but for MPI_Init and MPI_Finalize */
    double useful_seconds;   /* on all ranks, outside MPI */
    double promised_seconds; /* the gain of all its findings' fixes together, or NAN */
    bool has_critical_path;
    bool has_estimates;
    bool is_pruned; /* it lacks the smallest functions */
    struct efficiency efficiency;
    uint64_t steps;
    unsigned segment_count;           /* 0 if it has too few steps */
    double segments[DIGEST_SEGMENTS]; /* the seconds of equal parts of the main loop */
    double loop_seconds;              /* of the fixed loop that gives the cores' speed; or NAN */
    double awake_share;               /* of the main threads' time outside MPI */
    struct energy_use energy;
    GArray *functions;
    GArray *findings;
} Digest;

/* An empty one. */
struct digest *digest_create(const char *source);
void digest_destroy(struct digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_destroy)

/* With no findings yet. */
struct digest *digest_of(const struct analysis *analysis, const char *source);

static inline struct digest_function *digest_function(const struct digest *digest, uint32_t index)
{
    return &g_array_index(digest->functions, struct digest_function, index);
}

/* Keeps the largest functions, those that were throttled, and their callers. */
void digest_prune(struct digest *digest, unsigned most);
