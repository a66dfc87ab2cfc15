/* What the subcommands share: their options, the analysis of an experiment, and their output. */
#pragma once

#include <stdio.h>

#include "analyzer/commands/usage.h"
#include "analyzer/pipeline/pipeline.h"

struct invocation {
    char **words;
    const char *operands; /* for the help of a command that takes several paths; else NULL */
    char **paths;
    const char *path; /* of the experiment at hand */
    struct analysis_request request;
    struct analysis *analysis;
    struct experiment *experiment;
    bool takes_selection; /* set before parsing */
    struct selection selection;
    bool has_store;
    int status;       /* after success */
    bool shows_notes; /* else the warnings among them go to stderr */
};

/* Parses these options, those that all commands share and the experiment's path. */
bool invocation_parse(struct invocation *invocation, const char *summary,
                      const GOptionEntry *entries, GError **error);

/* Refuses to write over one of the experiments' files. `output` may be NULL. */
bool invocation_check_output(char *const *paths, const char *output, GError **error);

bool invocation_require_one_process(GError **error);
bool invocation_open(struct invocation *invocation, GError **error);
bool invocation_open_as(const struct invocation *invocation, struct experiment *experiment,
                        GError **error);

/* Only process 0 has the result. */
bool invocation_analyse(struct invocation *invocation, GError **error);

/* Prints the warnings that the command has not shown. An error takes them on its one line. */
void invocation_tell(const struct invocation *invocation, const char *error);

void invocation_deinit(struct invocation *invocation);

/* Writes to the path, or to stdout if that is NULL or "-". */
bool write_output(const char *path, void (*write)(FILE *out, const void *data), const void *data,
                  GError **error);
bool write_text(const char *path, const GString *text, GError **error);

/* STEM.EXTENSION, or with a number between if that exists: a file is never overwritten unasked. */
char *unused_name(const char *stem, const char *extension);

void print_notice(const char *text);
