#include "private_config.h"

#include <errno.h>

#include "mpi_channel.h"

static int send_bytes(void *clock, int peer, const void *bytes, size_t size)
{
    return wtimep_mpi_send(clock, peer, bytes, size) ? EIO : 0;
}

static int receive_bytes(void *clock, int peer, void *bytes, size_t size)
{
    return wtimep_mpi_receive(clock, peer, bytes, size) ? EIO : 0;
}

struct channel wtimep_mpi_channel(const struct wtime_mpi_clock *clock)
{
    return (struct channel){clock->rank, clock->size, (void *)clock, send_bytes, receive_bytes};
}
