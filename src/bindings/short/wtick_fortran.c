#include "short.h"

double wtick_(void)
{
    return wtime_resolution();
}
