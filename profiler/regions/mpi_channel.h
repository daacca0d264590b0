#ifndef WTIME_MPI_CHANNEL_INCLUDED
#define WTIME_MPI_CHANNEL_INCLUDED

#include <errno.h>

#include "channel.h"
#include "mpi/sync.h"

static inline int send_over_mpi(void *clock, int peer, const void *bytes, size_t size)
{
    return wtimep_mpi_send(clock, peer, bytes, size) ? EIO : 0;
}

static inline int receive_over_mpi(void *clock, int peer, void *bytes, size_t size)
{
    return wtimep_mpi_receive(clock, peer, bytes, size) ? EIO : 0;
}

/* A channel over the clock's private communicator. A failure of MPI's becomes EIO. */
static inline struct channel mpi_channel(const struct wtime_mpi_clock *clock)
{
    return (struct channel){clock->rank, clock->size, (void *)clock, send_over_mpi,
                            receive_over_mpi};
}

#endif
