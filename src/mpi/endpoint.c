#include "private_config.h"

#include <stdlib.h>
#include <string.h>

#include "endpoint.h"

enum { MAX_BYTES = 128 };

/* MPI may hold back even a small message until it is received, and needs its bytes until then. */
struct pending_send {
    struct pending_send *next;
    mpi_slot request;
    int is_done;
    unsigned char bytes[MAX_BYTES];
};

static int note(struct endpoint *endpoint, int error)
{
    endpoint->error = first_error(endpoint->error, error);
    return error;
}

static bool is_done(struct pending_send *send)
{
    if (!send->is_done)
        wtimep_mpi.Test(&send->request, &send->is_done, wtimep_mpi.status_ignore);
    return send->is_done;
}

static int send_bytes(void *context, int peer, const void *bytes, size_t size)
{
    struct endpoint *endpoint = context;
    struct pending_send *send = endpoint->sends;

    while (send && !is_done(send))
        send = send->next;
    if (!send && (send = malloc(sizeof *send))) {
        *send = (struct pending_send){.next = endpoint->sends, .is_done = true};
        endpoint->sends = send;
    }
    if (!send || size > MAX_BYTES)
        return note(endpoint, wtimep_mpi.err_no_mem);
    memcpy(send->bytes, bytes, size);

    const int error = wtimep_mpi.Isend(send->bytes, (int)size, wtimep_mpi.byte, peer, endpoint->tag,
                                       endpoint->comm, &send->request);

    if (error)
        return note(endpoint, error);
    endpoint->balance++;
    /* Test the request now, while the message travels, so that the test does not delay the next. */
    send->is_done = false;
    is_done(send);
    return 0;
}

static int receive_by(void *context, int peer, void *bytes, size_t size, wtime_instant deadline)
{
    struct endpoint *endpoint = context;
    mpi_slot request;
    int error = wtimep_mpi.Irecv(bytes, (int)size, wtimep_mpi.byte, peer, endpoint->tag,
                                 endpoint->comm, &request);

    if (!error)
        error = wtimep_mpi_wait(endpoint->clock, &request, deadline.ns);
    if (error == WAIT_TIMED_OUT) {
        endpoint->has_timed_out = true;
        return error;
    }
    endpoint->balance -= !error;
    endpoint->has_lost_count |= error != 0;
    return note(endpoint, error);
}

static int receive_bytes(void *context, int peer, void *bytes, size_t size)
{
    const struct endpoint *endpoint = context;

    return receive_by(
        context, peer, bytes, size,
        wtime_instant_add(wtime_now_reference(), wtime_span_from_ns(endpoint->timeout_ns)));
}

wtime_sync_transport wtimep_endpoint_transport(struct endpoint *endpoint)
{
    wtime_sync_transport transport = {.size = 1,
                                      .context = endpoint,
                                      .send = send_bytes,
                                      .receive = receive_bytes,
                                      .receive_by = receive_by};

    if (endpoint->comm != wtimep_mpi.comm_null) {
        wtimep_mpi.Comm_rank(endpoint->comm, &transport.rank);
        wtimep_mpi.Comm_size(endpoint->comm, &transport.size);
    }
    return transport;
}

/* Receives until the job has received as many messages as it sent. It gives up if a receive has
 * failed, since that may have consumed a message without counting it. */
static int drain(struct endpoint *endpoint)
{
    const struct wtime_mpi_clock *clock = endpoint->clock;
    unsigned char bytes[MAX_BYTES];

    for (;;) {
        int64_t sums[2] = {endpoint->balance, endpoint->has_lost_count};
        const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.sum, sums, 2);

        if (error || sums[1] != 0 || sums[0] == 0)
            return first_error(error, sums[1] ? wtimep_mpi.err_other : 0);
        while (endpoint->comm != wtimep_mpi.comm_null &&
               receive_by(endpoint, wtimep_mpi.any_source, bytes, sizeof bytes,
                          (wtime_instant){0}) == 0)
            continue;
    }
}

int wtimep_endpoint_close(struct endpoint *endpoint)
{
    const int error = drain(endpoint);

    /* After a failure MPI may still be using the buffers, so they are not freed. */
    for (struct pending_send *send; !error && (send = endpoint->sends); free(send)) {
        endpoint->sends = send->next;
        if (!send->is_done)
            wtimep_mpi_wait(endpoint->clock, &send->request, INT64_MAX);
    }
    return error;
}
