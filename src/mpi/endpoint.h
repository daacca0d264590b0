/* The sync's small messages, on one private communicator and tag. No send waits, and messages are
 * counted, so that those which nobody wanted can be cleared away. */
#ifndef WTIME_MPI_ENDPOINT_INCLUDED
#define WTIME_MPI_ENDPOINT_INCLUDED

#include "sync.h"

struct endpoint {
    const struct wtime_mpi_clock *clock;
    mpi_handle comm; /* may be null, on a rank that sends and receives nothing */
    int tag;
    int64_t timeout_ns; /* of the transport's `receive`; INT64_MAX for none */

    int error; /* the first that MPI returned */
    bool has_timed_out, has_lost_count;
    int64_t balance; /* messages sent, less those received */
    struct pending_send *sends;
};

wtime_sync_transport wtimep_endpoint_transport(struct endpoint *endpoint);

/* Receives what is left, which could otherwise turn up in a later communicator that is given the
 * same context. All ranks of the clock call it. */
int wtimep_endpoint_close(struct endpoint *endpoint);

#endif
