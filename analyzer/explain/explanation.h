/* An explanation is what the user reads first: findings, and notes on what to trust. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/explain/notes.h"
#include "analyzer/run/source_files.h"
#include "analyzer/steps/history.h"

struct finding {
    const char *kind;
    char *headline;
    GPtrArray *details;
    char *next_step;
    GPtrArray *functions;    /* the short names of what to change */
    double stake_seconds;    /* the time that is lost; 0 for an account of where a job stopped */
    double gain_seconds;     /* what the fix would save, by a replay; NAN without one */
    const struct node *node; /* may be NULL */
    const struct node *wait; /* where the waiting that it tells of is; may be NULL */
    const struct region *function; /* NULL if it is the node's */
    const struct program *program; /* NULL unless the run is coupled */
    enum metric metric;
    uint32_t rank; /* or NO_ID */
    enum phase phase;
    uint64_t first_step; /* these two for PHASE_SOME_STEPS */
    uint64_t last_step;
};

/* A hot function whose source was found. */
struct listing {
    const struct region *function;
    struct source_file *file;
    double seconds;
};

typedef struct explanation {
    const struct analysis *analysis;
    GPtrArray *findings;
    struct notes notes;
    GString *outlook; /* stands before the findings; may be empty */
    double
        measured_seconds; /* these two: of the replayed span, as it is and with all fixes; or NAN */
    double predicted_seconds;
    GArray *listings;      /* these two are for the report only */
    char *missing_sources; /* may be NULL */
} Explanation;

/* An empty one. */
struct explanation *explanation_create(const struct analysis *analysis);
void explanation_destroy(struct explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_destroy)

/* Takes the headline. */
struct finding *finding_add(struct explanation *explanation, const char *kind, char *headline);
/* Puts the name of the program, which may be NULL, before the headline. */
void finding_set_program(struct finding *finding, const struct program *program);
/* Adds to its functions, unless it is among them. An OpenMP construct counts as its function. */
void finding_name(struct finding *finding, const struct region *function);
void finding_detail(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a sentence to the outlook. */
void outlook_add(struct explanation *explanation, const char *format, ...) G_GNUC_PRINTF(2, 3);
