/* The words for what a replay predicts. */
#pragma once

#include "analyzer/explain/explanation.h"
#include "analyzer/replay/whatif.h"

struct change {
    char *name;    /* as the user gave it */
    double factor; /* of its speed; NAN if it is balanced */
    GPtrArray *regions;
};

/* What the user has asked for. */
struct changes {
    GArray *functions; /* of struct change */
    gboolean is_exclusive;
    gboolean has_ideal_network;
    gboolean has_no_io;
    uint64_t latency_ns;
};

/* It has an outlook, the two times and notes. The analysis must have a prediction. */
struct explanation *explain_prediction(const struct analysis *analysis,
                                       const struct changes *changes);

/* "the 12.4 s between MPI_Init and MPI_Finalize would become 9.30 s (25% less)". */
char *outcome_text(const struct explanation *explanation);

/* A clause. */
const char *obstacle_text(enum obstacle obstacle);
