/*
 * A replay gives the run's time with some changes made. The time between calls is kept, but for
 * the changes, and a call ends its recorded cost after the last of its sources is entered.
 */
#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/replay/stage.h"

enum { REPLAY_PARTS = GRAPH_STRETCHES | GRAPH_SYNCHRONISATIONS | GRAPH_LINKS };

/* Why a run cannot be replayed, or not all of it. */
enum obstacle {
    NO_OBSTACLE,
    OBSTACLE_CUT,      /* the trace ends before the run does */
    OBSTACLE_MESSAGES, /* some are missing */
    OBSTACLE_THREADS, /* that are no OpenMP team's spend time in MPI: who joins them is not known */
    OBSTACLE_TASKS,   /* threads spend time in waits for them */
    OBSTACLE_RANKS,   /* some have no events, or damaged ones. This one allows no replay at all */
};

/* For a run with a trace. All processes must call this, and have the same answer. */
enum obstacle replay_obstacle(const struct analysis *analysis);

typedef struct replay {
    struct stage stage;
    struct shuffle *work;
    int64_t start;           /* aligned: the first end of MPI_Init */
    double measured_seconds; /* from then to the last entry into MPI_Finalize */
} Replay;

/* It refers to the plan. All processes must call this. */
struct replay *replay_create(const struct pass_input *input, const struct plan *plan);
void replay_destroy(struct replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_destroy)

/* On process 0: gives each scenario its seconds. Dozens of them take little longer than one. */
void replay_run(const struct replay *replay, struct scenario *scenarios, size_t count);
