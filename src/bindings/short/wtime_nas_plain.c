/* The NAS subroutine where the compiler adds no underscore, as IBM's or with -fno-underscoring.
 * The linker would otherwise take the C function of that name from libwtime-short. */
#include "short.h"

SHORT_NAME void wtime(double *seconds);

void wtime(double *seconds)
{
    *seconds = wtime_seconds();
}
