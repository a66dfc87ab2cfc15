/* Small models of how a time depends on the count of ranks, chosen by cross-validation. */
#pragma once

#include "runtime/support/loops.h"

enum { LAW_TERMS = 2, LEAST_SIZES = 4 };

struct observation {
    double ranks;
    double seconds;
    double scale; /* what an error in it is measured against */
};

/* A sum of terms, each a factor of no less than 0 times a function of the ranks. */
struct law {
    unsigned terms[LAW_TERMS];
    double factors[LAW_TERMS];
    double error; /* relative, in predicting each size from the others */
    double doubt; /* that, weighed by how seldom programs follow such a law */
};

/* The best law first, and then those that the observations cannot rule out. They must have
 * LEAST_SIZES sizes. */
GArray *laws_fit(const GArray *observations);

double law_seconds(const struct law *law, double ranks);

/* "c + log p". */
char *law_text(const struct law *law);
