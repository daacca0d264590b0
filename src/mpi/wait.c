/* An MPI library spins while it waits. Where ranks share a CPU, every message then costs a time
 * slice: milliseconds of error instead of microseconds. */
#include "private_config.h"

#include <sched.h>

#include "sync.h"

/* Some tens of microseconds: longer than a round trip between ranks that are both running. */
enum { EAGER_POLLS = 2000 };

/* A count is an int, so a longer message travels in pieces. */
enum { PIECE_BYTES = 1 << 30, PIECE_TAG = 0 };

int wtimep_mpi_wait(const struct wtime_mpi_clock *clock, mpi_slot *request, int64_t deadline_ns)
{
    for (int polls = clock->is_oversubscribed ? 0 : EAGER_POLLS;;) {
        int done = 0;
        const int error = wtimep_mpi.Test(request, &done, wtimep_mpi.status_ignore);

        if (done || error)
            return error;
        if (polls > 0) {
            polls--;
        } else if (wtime_now_reference().ns <= deadline_ns) {
            sched_yield();
        } else {
            wtimep_mpi.Cancel(request);
            wtimep_mpi.Wait(request, wtimep_mpi.status_ignore);
            return wtimep_mpi.err_other;
        }
    }
}

/* Waits for the request that a non-blocking call has made, unless that call failed. */
static int complete(const struct wtime_mpi_clock *clock, int error, mpi_slot *request)
{
    return error ? error : wtimep_mpi_wait(clock, request, INT64_MAX);
}

int wtimep_mpi_reduce(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle op,
                      int64_t *values, int count)
{
    mpi_slot request;

    return complete(clock,
                    wtimep_mpi.Iallreduce(wtimep_mpi.in_place, values, count, wtimep_mpi.int64, op,
                                          comm, &request),
                    &request);
}

int wtimep_mpi_dup(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle *copy)
{
    mpi_slot made, request;
    const int error = complete(clock, wtimep_mpi.Comm_idup(comm, &made, &request), &request);

    if (!error)
        *copy = mpi_load(&made);
    return error;
}

static int piece_size(size_t left)
{
    return left < PIECE_BYTES ? (int)left : PIECE_BYTES;
}

int wtimep_mpi_send(const struct wtime_mpi_clock *clock, int peer, const void *bytes, size_t size)
{
    mpi_slot request;
    int error = 0;

    for (size_t at = 0; at < size && !error; at += PIECE_BYTES)
        error = complete(clock,
                         wtimep_mpi.Issend((const char *)bytes + at, piece_size(size - at),
                                           wtimep_mpi.byte, peer, PIECE_TAG, clock->all, &request),
                         &request);
    return error;
}

int wtimep_mpi_receive(const struct wtime_mpi_clock *clock, int peer, void *bytes, size_t size)
{
    mpi_slot request;
    int error = 0;

    for (size_t at = 0; at < size && !error; at += PIECE_BYTES)
        error = complete(clock,
                         wtimep_mpi.Irecv((char *)bytes + at, piece_size(size - at),
                                          wtimep_mpi.byte, peer, PIECE_TAG, clock->all, &request),
                         &request);
    return error;
}

int wtimep_mpi_agree(const struct wtime_mpi_clock *clock, int error)
{
    int error_class = wtimep_mpi.err_other;

    wtimep_mpi.Error_class(error, &error_class);

    int64_t worst = error_class;

    error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, &worst, 1);
    return first_error(error, (int)worst);
}
