/* C++'s `double wtime()`, under its name in the Itanium ABI, so that no C++ compiler is needed. */
#include "short.h"

SHORT_NAME double _Z5wtimev(void);

double _Z5wtimev(void)
{
    return wtime_seconds();
}
