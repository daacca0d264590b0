#include "short.h"

double wtime_(void)
{
    return wtime_seconds();
}
