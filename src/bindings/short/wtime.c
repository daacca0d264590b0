#include "short.h"

SHORT_NAME double wtime(void);

double wtime(void)
{
    return wtime_seconds();
}
