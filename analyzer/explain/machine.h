/* The words for a fault of the machine. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/run/machine.h"

/*
 * Adds the finding, without its stake. The fault must have `lost_shares`. The last two are for the
 * sentence "ACTION would save ...: ADVICE."; the caller frees the advice.
 */
struct finding *describe_fault(struct explanation *explanation, enum fault_kind kind,
                               const struct machine_fault *fault, const char **action,
                               char **advice);

/* Whether a finding already says that ranks lacked cores. */
bool tells_of_starvation(const struct explanation *explanation);

/* The same for a command that makes no findings. Too many ranks for the cores count too. */
bool lacks_cores(const struct analysis *analysis);
