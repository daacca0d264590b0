#ifndef WTIME_MPI_CHANNEL_INCLUDED
#define WTIME_MPI_CHANNEL_INCLUDED

#include "channel.h"
#include "mpi/sync.h"

/* A channel over the clock's private communicator. A failure of MPI's becomes EIO. */
struct channel wtimep_mpi_channel(const struct wtime_mpi_clock *clock);

#endif
