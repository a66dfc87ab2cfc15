/* What the user named: an experiment directory or an OTF2 anchor file, finished if it was not. */
#pragma once

#include "analyzer/read/summaries.h"
#include "analyzer/read/trace.h"

typedef struct experiment {
    char *directory;             /* where results are saved; NULL if they must not be */
    char *snapshot;              /* a temporary copy, or NULL */
    struct summaries *summaries; /* NULL if the profile must come from the trace */
    struct trace *trace;         /* NULL if there is none */
} Experiment;

/* Reads the definitions and the summaries into the analysis. All processes must call this. */
struct experiment *experiment_open(const char *path, struct analysis *analysis, GError **error);
void experiment_destroy(struct experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_destroy)

/* Saves a result beside the data. A place that cannot be written to is passed over. */
void experiment_save(const struct experiment *experiment, const char *name, const GString *text);
