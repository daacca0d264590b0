#include "short.h"

SHORT_NAME double wtick(void);

double wtick(void)
{
    return wtime_resolution();
}
