/*
 * OpenMP teams. A thread records only who forked it and its place in the team; which threads made
 * up each team is worked out here, before the events are written.
 */
#pragma once

#include "runtime/writer/chunks.h"
#include "runtime/writer/summary.h"

typedef struct teams Teams;

/* Adds a team record to the summary for each distinct team in the events up to `end_ticks`. */
struct teams *teams_create(struct summary *summary, const struct chunks *chunks,
                           uint64_t end_ticks);
void teams_destroy(struct teams *teams);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Teams, teams_destroy)

/* The id of a TEAM event's team; NO_ID if a member is missing, as at the edge of a pause. */
uint32_t teams_find(const struct teams *teams, const struct event *event);
