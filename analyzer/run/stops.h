/* Where the ranks of an unfinished job were when it ended, and what they waited for. */
#pragma once

#include "analyzer/run/calltree.h"

enum need_kind { NEED_MESSAGE, NEED_RECEIVER, NEED_COLLECTIVE };

struct need {
    enum need_kind kind;
    int32_t peer; /* a world rank, or AWAITED_ANY */
    int32_t tag;
    uint64_t comm; /* these two for a collective */
    uint64_t instance;
};

struct stop {
    uint32_t rank;
    uint32_t thread;
    const struct node *node;
    bool has_exited;
    bool has_finalized;
    bool has_crashed;
    bool is_bystander; /* of a crash on a thread that is not known */
    bool is_stale;     /* it may have gone on, and its node held that back */
    bool is_sampled;   /* its node is where most samples since its last event fell */
    int signal;
    double seconds; /* since its last event */
    GArray *needs;
};

/* What a rank called as one of a communicator's collectives. */
struct collective_call {
    uint64_t comm; /* its identity */
    uint64_t instance;
    uint32_t signature; /* see signatures.h, but its root is a world rank */
    uint32_t rank;
};

struct comm_progress {
    GArray *members;     /* world ranks */
    GHashTable *entered; /* how many collectives each recorded member has entered */
};

struct stops {
    /* By rank: a rank's main thread, then others inside MPI; or the one that crashed. */
    GArray *stops;
    GHashTable *comms; /* by identity */
    GArray *calls;     /* of struct collective_call: each rank's last few */
};

struct stops *stops_create(void);
void stops_destroy(struct stops *stops);
