/* Reads the runs that `diff` and `scaling` compare. */
#pragma once

#include "analyzer/commands/command.h"
#include "analyzer/compare/digest.h"

GPtrArray *digests_create(void);

/*
 * Adds the run of an experiment, or those of a baseline. `purposes` is what to analyse beside the
 * metrics and their causes. What a run lacks goes to `warnings`.
 */
bool digests_add(struct invocation *invocation, const char *path, unsigned purposes,
                 GPtrArray *digests, GPtrArray *warnings, GError **error);
