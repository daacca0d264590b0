/* Takes the place of Open MPI's ompi/mpi/c/wtime.c. */
#include "ompi_config.h"

#include <wtime.h>

#include "ompi/mpi/c/bindings.h"
#include "ompi/runtime/ompi_spc.h"

/* Open MPI may compile this file twice, once for each of the function's two names. */
#if OMPI_BUILD_MPI_PROFILING
#if OPAL_HAVE_WEAK_SYMBOLS
#pragma weak MPI_Wtime = PMPI_Wtime
#endif
#define MPI_Wtime PMPI_Wtime
#endif

double MPI_Wtime(void)
{
    SPC_RECORD(OMPI_SPC_WTIME, 1);
    OPAL_CR_NOOP_PROGRESS();
    return wtime_seconds_since_start();
}
