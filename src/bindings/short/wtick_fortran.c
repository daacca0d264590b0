#include "short.h"

SHORT_NAME double wtick_(void);

double wtick_(void)
{
    return wtime_resolution();
}
