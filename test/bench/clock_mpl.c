/* Stands in for the MPI_Wtime of an MPICH that is built on wtime. */
#include <wtime/mpl.h>

double mpl_built_in_wtime(void);

double mpl_built_in_wtime(void)
{
    MPL_time_t now;
    double seconds;

    MPL_wtime(&now);
    MPL_wtime_todouble(&now, &seconds);
    return seconds;
}
