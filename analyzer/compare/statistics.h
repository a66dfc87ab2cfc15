/* What comparisons need of statistics. */
#pragma once

#include <stddef.h>

double average_of(const double *values, size_t count);

/* The sum of the squares of their distances from their mean. */
double squares_of(const double *values, size_t count);

/* The size that Student's t with these degrees of freedom passes, either way, by this chance. */
double student_bound(double chance, unsigned freedom);
