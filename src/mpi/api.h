/* What the files that define <wtime/mpi.h> share. */
#ifndef WTIME_MPI_API_INCLUDED
#define WTIME_MPI_API_INCLUDED

#include <wtime/mpi.h>

#include "sync.h"

/* wtimep_mpi_unusable() for a clock that came from the user, and so may be NULL. */
static inline int wtimep_api_unusable(const wtime_mpi_clock *clock)
{
    return clock ? wtimep_mpi_unusable(clock) : MPI_ERR_ARG;
}

#endif
