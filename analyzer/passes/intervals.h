/* What both sides of a wait did since they last synchronised: their time in each call path. */
#pragma once

#include "analyzer/passes/pass.h"

/* One side's interval before a wait. All are for rank 0; the order is the wait's end, negated. */
enum side_kind { SIDE_WAITER, SIDE_CAUSER };

struct interval {
    struct record_head head;
    uint32_t waiter;
    uint32_t serial;
    int64_t time;       /* where the critical path leaves the waiter, or reaches the causer */
    int64_t waited_ns;  /* the wait itself, or the causer's own waits in the interval */
    int64_t last_leave; /* aligned: of the previous synchronisation; NO_TIME if there was none */
    uint32_t last_node;
    uint32_t node;         /* of the waiting call; for the causer, its location */
    uint32_t first_serial; /* of the causer's own waits */
    uint32_t end_serial;
    uint32_t count : 23;
    uint32_t metric : 8;
    uint32_t has_cost : 1;
    struct share {
        uint32_t node;
        float ns;
    } shares[];
};

/* Returns a shuffle of struct interval, two for each wait. All processes must call this. */
struct shuffle *sum_intervals(const struct pass_input *input);
