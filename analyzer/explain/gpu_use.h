/* The words for how the GPUs were used, and for what is not known of that. */
#pragma once

#include "analyzer/explain/overview.h"
#include "analyzer/explain/words.h"

/* A sentence for the headline; NULL if the run has no GPU. */
char *gpu_headline(const struct analysis *analysis);

/* Whether the hosts spend most of their computation waiting for them. */
bool is_bound_by_gpus(const struct analysis *analysis);

void describe_gpus(struct panel *panel, const struct analysis *analysis);
void note_gpus(const struct analysis *analysis, struct notes *notes);

/* Empty if it took no time. */
struct phrase copy_rate_text(const struct total *total);
