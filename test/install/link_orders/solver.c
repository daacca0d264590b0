/* A library that reads MPI's clock for a program which does not. */
#include <mpi.h>

double solver_time(void);

double solver_time(void)
{
    return MPI_Wtime();
}
