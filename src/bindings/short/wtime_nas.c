/* The NAS Parallel Benchmarks' `call wtime(seconds)`. Those in C use the same symbol. */
#include "short.h"

SHORT_NAME void wtime_(double *seconds);

void wtime_(double *seconds)
{
    *seconds = wtime_seconds();
}
