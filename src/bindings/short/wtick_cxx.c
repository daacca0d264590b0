/* C++'s `double wtick()`, under its name in the Itanium ABI, so that no C++ compiler is needed. */
#include "short.h"

SHORT_NAME double _Z5wtickv(void);

double _Z5wtickv(void)
{
    return wtime_resolution();
}
