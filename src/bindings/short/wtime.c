#include "short.h"

double wtime(void)
{
    return wtime_seconds();
}
