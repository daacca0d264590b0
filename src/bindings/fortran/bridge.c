#include "private_config.h"

#include <stdio.h>
#include <stdlib.h>

#include "bridge.h"
#include "mpi/clock.h"

wtime_span wtimep_fortran_span(double seconds)
{
    return wtime_span_from_s(seconds);
}

int wtimep_fortran_sync(int comm, wtime_span budget, wtime_mpi_clock **clock)
{
    /* Open MPI aborts if a handle is converted before MPI_Init. */
    return wtime_mpi_sync(mpi_is_running() ? PMPI_Comm_f2c(comm) : MPI_COMM_NULL, budget, clock);
}

void wtimep_fortran_abort(const char *name, int error)
{
    char cause[MPI_MAX_ERROR_STRING] = "called before MPI_Init or after MPI_Finalize";
    int length;

    if (mpi_is_running())
        PMPI_Error_string(error, cause, &length);
    fprintf(stderr, "%s: %s\n", name, cause);
    if (mpi_is_running())
        PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}
