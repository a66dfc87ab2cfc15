/* The findings: where run time is lost, ranked by how much is at stake. */
#pragma once

#include "analyzer/explain/explanation.h"

void explain_losses(struct explanation *explanation);
