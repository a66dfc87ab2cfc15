/* What the user named: a directory, finished if it was not; an OTF2 anchor file; or a Cube file. */
#pragma once

#include "analyzer/graph/draft.h"
#include "analyzer/read/summaries.h"
#include "analyzer/run/source_files.h"

typedef struct experiment {
    char *directory;             /* where results are saved; NULL if they must not be */
    char *snapshot;              /* a temporary copy, or NULL */
    struct summaries *summaries; /* NULL if the profile must come from the trace */
    struct run *run; /* as far as it has been read; even after a failure it has its gaps */
    struct source_search *sources; /* by the variables, unless a command replaces it */
} Experiment;

struct experiment *experiment_create(void);
void experiment_destroy(struct experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_destroy)

/* By its name. */
bool experiment_is_cube(const char *path);

/* Whether the file, by its real path, is one from which this experiment is read. */
bool experiment_needs(const char *path, const char *file);

/* Reads the definitions and the summaries. All processes must call this, and the next. */
bool experiment_open(struct experiment *experiment, const char *path, GError **error);

/*
 * Reads the rest, once, and returns the facts, which the experiment owns; NULL after an error.
 * `draft` is NULL if no graph is wanted; for a window it must have the stretches.
 */
const struct run *experiment_read(struct experiment *experiment, struct draft *draft,
                                  GError **error);

/* Saves a result beside the data. That of a window is not saved, and a place that cannot be
 * written to is passed over. */
void experiment_save(const struct experiment *experiment, const char *name, const GString *text);
