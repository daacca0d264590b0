/* Fortran's `double precision, external :: wtime`. */
#include "short.h"

SHORT_NAME double wtime_(void);

double wtime_(void)
{
    return wtime_seconds();
}
