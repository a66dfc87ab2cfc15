/* Turns the measurements into what the user reads first: findings, and notes on what to trust. */
#pragma once

#include "analyzer/model/analysis.h"

void explain(struct analysis *analysis);

/* One or two sentences on the whole run. */
char *explain_headline(const struct analysis *analysis);

/* What to say if there is no finding. */
char *explain_no_finding(const struct analysis *analysis);

/* The run's time on the mean rank, start-up and shutdown apart. */
double working_seconds(const struct analysis *analysis);
double share_of_run(const struct analysis *analysis, double seconds);

char *overhead_text(const struct run_facts *run);

/* The parts of explain, a file each. */
void explain_stops(struct analysis *analysis);
void explain_crowding(struct analysis *analysis);
void explain_losses(struct analysis *analysis);
void explain_limits(struct analysis *analysis);

/* Takes the headline. */
struct finding *finding_add(struct analysis *analysis, const char *kind, char *headline);
void finding_detail(struct finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
