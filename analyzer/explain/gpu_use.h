/* The words for how the GPUs were used, and for what is not known of that. */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/explain/notes.h"
#include "analyzer/explain/panel.h"
#include "analyzer/explain/words.h"

void describe_gpus(struct panel *panel, const struct analysis *analysis);
void note_gpus(const struct analysis *analysis, struct notes *notes);

/* Empty if it took no time. */
struct phrase copy_rate_text(const struct total *total);
