/* Chooses the fixes to tell: each cause once, and no symptom of one that is told. */
#pragma once

#include "analyzer/fixes/imbalances.h"

enum { MOST_REMEDIES = 10 };

/* One finding's worth. Only imbalances, copies and launches come several at once. */
struct remedy {
    fix_set fixes;
    double gain_seconds;
    bool is_replayed;     /* else the gain is an upper bound */
    bool needs_each_part; /* its imbalances hide each other */
};

struct choice {
    GArray *remedies; /* the best first */
    unsigned left_out;
    double gain_seconds; /* of all that are replayed */
    bool is_balanced;    /* there is nothing to fix but the speed of the code */
    bool is_starved;
    struct imbalances imbalances;
    double hidden_seconds;     /* what fixing those adds */
    double cancelling_seconds; /* the most that fixing one of those would cost */
    double noise_seconds;      /* what the imbalances that count as noise cost */
};

void choice_init(struct choice *choice, const struct judge *judge);
void choice_deinit(struct choice *choice);
