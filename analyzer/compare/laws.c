#include "analyzer/compare/laws.h"

#include <math.h>

/* A term is p to a power, times log p to another. */
static const struct term {
    double power;
    int logs;
    const char *text;
    double rarity; /* a law's error counts so many times */
} terms[] = {
    {0, 0, "constant", 1},
    {-1, 0, "1/p", 1},
    {0, 1, "log p", 1},
    {1, 0, "p", 1},
    {0.5, 0, "sqrt p", 1.1},
    {-0.5, 0, "1/sqrt p", 1.1},
    {-2.0 / 3, 0, "1/p^(2/3)", 1.3},
    {1, 1, "p log p", 1.3},
    {2, 0, "p^2", 1.3},
};

enum { CONSTANT, INVERSE, TERM_COUNT = G_N_ELEMENTS(terms) };

/* Two terms fit noise too, so they must predict this much better than one. */
static const double WITH_CONSTANT_RARITY = 1.3;
static const double WITH_INVERSE_RARITY = 2;

static const double LIKELY_NOISE = 0.04;
static const double MOST_LUCK = 8;
static const double LEAST_ERROR = 1e-4;
static const double PLAUSIBLE = 2; /* times the best law's error */

static double term_at(unsigned term, double ranks)
{
    return pow(ranks, terms[term].power) * (terms[term].logs ? log2(ranks) : 1);
}

double law_seconds(const struct law *law, double ranks)
{
    return law->factors[0] * term_at(law->terms[0], ranks) +
           law->factors[1] * term_at(law->terms[1], ranks);
}

static bool has_two_terms(const struct law *law)
{
    return law->terms[0] != law->terms[1];
}

/* By least squares, without the observations of one size. Returns false if a factor is negative. */
static bool fit(struct law *law, const GArray *observations, double left_out)
{
    double products[3] = {0}; /* of the terms with each other */
    double sums[2] = {0};
    FOR_EACH_IN (const struct observation, each, observations) {
        double weight = each->ranks == left_out ? 0 : 1 / (each->scale * each->scale);
        double values[] = {term_at(law->terms[0], each->ranks),
                           term_at(law->terms[1], each->ranks)};
        products[0] += weight * values[0] * values[0];
        products[1] += weight * values[0] * values[1];
        products[2] += weight * values[1] * values[1];
        sums[0] += weight * values[0] * each->seconds;
        sums[1] += weight * values[1] * each->seconds;
    }
    double determinant = products[0] * products[2] - products[1] * products[1];
    law->factors[0] = has_two_terms(law)
                          ? (sums[0] * products[2] - sums[1] * products[1]) / determinant
                          : sums[0] / products[0];
    law->factors[1] =
        has_two_terms(law) ? (sums[1] * products[0] - sums[0] * products[1]) / determinant : 0;
    return law->factors[0] >= 0 && law->factors[1] >= 0;
}

static bool validate(struct law *law, const GArray *observations)
{
    double squares = 0;
    double fitted = NAN;
    FOR_EACH_IN (const struct observation, each, observations) {
        if (each->ranks != fitted)
            fit(law, observations, fitted = each->ranks);
        squares += pow((law_seconds(law, each->ranks) - each->seconds) / each->scale, 2);
    }
    law->error = sqrt(squares / observations->len);
    return fit(law, observations, NAN) && isfinite(law->error);
}

static double rarity_of(const struct law *law)
{
    double rarity = fmax(terms[law->terms[0]].rarity, terms[law->terms[1]].rarity);
    return !has_two_terms(law)
               ? rarity
               : rarity * (law->terms[0] == CONSTANT ? WITH_CONSTANT_RARITY : WITH_INVERSE_RARITY);
}

static int compare_laws(const void *left, const void *right)
{
    return COMPARE(((const struct law *)left)->doubt, ((const struct law *)right)->doubt);
}

GArray *laws_fit(const GArray *observations)
{
    GArray *laws = LIST_OF(law);
    double least = INFINITY;
    for (unsigned first = 0; first < TERM_COUNT; first++)
        for (unsigned second = first; second < (first <= INVERSE ? TERM_COUNT : first + 1);
             second++) {
            struct law law = {{first, second}};
            if (!validate(&law, observations))
                continue;
            g_array_append_val(laws, law);
            least = fmin(least, law.error);
        }
    /* Among a few points some law fits well by luck, so errors below the likely noise count alike.
     */
    double noise = CLAMP(MOST_LUCK * least, LEAST_ERROR, LIKELY_NOISE);
    FOR_EACH_IN (struct law, law, laws) {
        law->error = hypot(law->error, noise);
        law->doubt = law->error * rarity_of(law);
    }
    g_array_sort(laws, compare_laws);
    for (unsigned index = laws->len; index-- > 1;)
        if (g_array_index(laws, struct law, index).doubt >
            PLAUSIBLE * g_array_index(laws, struct law, 0).doubt)
            g_array_remove_index(laws, index);
    return laws;
}

char *law_text(const struct law *law)
{
    return g_strconcat(terms[law->terms[0]].text, has_two_terms(law) ? " + " : NULL,
                       terms[law->terms[1]].text, NULL);
}
