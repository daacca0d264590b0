/* What wtime_mpi.f90 cannot reach from Fortran: macros, inline functions and C's MPI handles. */
#include "private_config.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <wtime/mpi.h>

/* The standard ABI has no MPI_Comm_f2c. */
#ifdef MPI_ABI_VERSION
#define comm_from_fortran PMPI_Comm_fromint
#else
#define comm_from_fortran PMPI_Comm_f2c
#endif

static bool mpi_is_running(void)
{
    int began = 0, ended = 0;

    PMPI_Initialized(&began);
    PMPI_Finalized(&ended);
    return began && !ended;
}

/* Open MPI 4 aborts if a handle is converted outside MPI_Init and MPI_Finalize. An MPI that has
 * sessions cannot, and the handle may well be from one. */
static bool can_convert_handles(void)
{
#ifdef MPI_SESSION_NULL
    int ended = 0;

    PMPI_Finalized(&ended);
    return !ended;
#else
    return mpi_is_running();
#endif
}

wtime_span wtimep_fortran_span(double seconds)
{
    return wtime_span_from_s(seconds);
}

int wtimep_fortran_sync(int comm, wtime_span budget, wtime_mpi_clock **clock)
{
    return wtime_mpi_sync(can_convert_handles() ? comm_from_fortran(comm) : MPI_COMM_NULL, budget,
                          clock);
}

/* Says that the procedure `name` met the MPI error `error`, and ends the job. */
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
