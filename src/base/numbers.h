/* Small arithmetic. fabs(), fmin() and fmax() could need libm, which the library does not link. */
#ifndef WTIME_NUMBERS_INCLUDED
#define WTIME_NUMBERS_INCLUDED

#include <stdlib.h>

#include "clock/raise.h" /* for max64() */

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline double magnitude(double x)
{
    return x < 0 ? -x : x;
}

static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double squared(double x)
{
    return x * x;
}

static inline int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`, and returns their median, or 0 if there are none. */
static inline double sort_for_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return count == 0 ? 0 : (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
