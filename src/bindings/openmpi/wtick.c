/* Takes the place of Open MPI's ompi/mpi/c/wtick.c. */
#include "ompi_config.h"

#include <wtime.h>

#include "ompi/mpi/c/bindings.h"

/* Open MPI may compile this file twice, once for each of the function's two names. */
#if OMPI_BUILD_MPI_PROFILING
#if OPAL_HAVE_WEAK_SYMBOLS
#pragma weak MPI_Wtick = PMPI_Wtick
#endif
#define MPI_Wtick PMPI_Wtick
#endif

double MPI_Wtick(void)
{
    OPAL_CR_NOOP_PROGRESS();
    return wtime_resolution();
}
