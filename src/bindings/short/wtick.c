#include "short.h"

double wtick(void)
{
    return wtime_resolution();
}
