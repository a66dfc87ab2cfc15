#include "analyzer/compare/statistics.h"

#include <math.h>

double average_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += values[index];
    return sum / (double)count;
}

double squares_of(const double *values, size_t count)
{
    double mean = average_of(values, count);
    double sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += pow(values[index] - mean, 2);
    return sum;
}

/* The finite series for whole degrees of freedom, in the angle atan(t / sqrt(freedom)). */
static double chance_within(double angle, unsigned freedom)
{
    double term = freedom % 2 ? cos(angle) : 1;
    double sum = 0;
    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= pow(cos(angle), 2) * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_bound(double chance, unsigned freedom)
{
    enum { HALVINGS = 50 };
    double low = 0;
    double high = M_PI_2;
    for (int halving = 0; halving < HALVINGS; halving++) {
        double middle = (low + high) / 2;
        *(1 - chance_within(middle, freedom) > chance ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}
