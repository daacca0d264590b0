/* An MPI library spins while it waits. Where ranks share a CPU, every message then costs a time
 * slice, which is milliseconds of error instead of microseconds. So these waits poll and yield.
 * Those whose end need not be noticed at once also sleep, and leave the CPU to other ranks. */
#include "private_config.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "base/warn.h"
#include "sync.h"

enum {
    POLLS_PER_LOOK = 32,    /* calls of MPI_Test between two looks at the clock */
    EAGER_NS = 100000,      /* longer than a round trip between ranks that are both running */
    MAX_STEP_NS = 100000000 /* a longer gap between two looks means that this rank was stopped */
};

/* A sleeper naps for this part of the time that it has waited, so it is late by no more than that.
 * The system makes no nap much shorter than the minimum. */
enum { NAP_FRACTION = 16, MIN_NAP_NS = 50000, MAX_NAP_NS = 500000 };

static void warn_once(const struct wtime_mpi_clock *clock)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    const char *cause = clock->all == wtimep_mpi.comm_null
                            ? "one was started without wtime-run --global (or an option that "
                              "implies it), has not called wtime_mpi_sync(), or is stopped"
                            : "one is late or stopped, as by a debugger, or cannot be reached";

    if (!atomic_flag_test_and_set(&has_warned))
        wtimep_warn("rank %d is still waiting for the other ranks to sync clocks, after %d s; "
                    "probably %s",
                    clock->rank, (int)(clock->warn_after_ns / 1000000000), cause);
}

/* The message may still come first, and then the receive has succeeded. */
static int cancel(mpi_slot *request)
{
    int64_t status[MPI_STATUS_BYTES / sizeof(int64_t)] = {0};
    int is_cancelled = 0, error = wtimep_mpi.Cancel(request);

    if (!error)
        error = wtimep_mpi.Wait(request, (intptr_t)status);
    if (!error)
        error = wtimep_mpi.Test_cancelled((intptr_t)status, &is_cancelled);
    return is_cancelled ? WAIT_TIMED_OUT : error;
}

static void give_way(int64_t nap_ns)
{
    if (nap_ns < MIN_NAP_NS)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = nap_ns < MAX_NAP_NS ? (long)nap_ns : MAX_NAP_NS},
                  NULL);
}

static int wait_until(const struct wtime_mpi_clock *clock, mpi_slot *request, int64_t deadline_ns,
                      bool may_sleep)
{
    for (int64_t waited_ns = 0, looked_ns = -1;;) {
        const bool is_eager = !clock->is_oversubscribed && waited_ns < EAGER_NS;

        for (int polls = is_eager ? POLLS_PER_LOOK : 1; polls > 0; polls--) {
            int done = 0;
            const int error = wtimep_mpi.Test(request, &done, wtimep_mpi.status_ignore);

            if (done || error)
                return error;
        }

        const int64_t now_ns = wtime_now_reference().ns;

        if (now_ns > deadline_ns)
            return cancel(request);
        if (looked_ns >= 0)
            waited_ns += now_ns - looked_ns < MAX_STEP_NS ? now_ns - looked_ns : MAX_STEP_NS;
        looked_ns = now_ns;
        if (clock->warn_after_ns > 0 && waited_ns > clock->warn_after_ns)
            warn_once(clock);
        if (!is_eager)
            give_way(may_sleep ? waited_ns / NAP_FRACTION : 0);
    }
}

int wtimep_mpi_wait(const struct wtime_mpi_clock *clock, mpi_slot *request, int64_t deadline_ns)
{
    return wait_until(clock, request, deadline_ns, false);
}

/* Waits for the request that a non-blocking call has made, unless that call failed. */
static int complete(const struct wtime_mpi_clock *clock, int error, mpi_slot *request)
{
    return error ? error : wait_until(clock, request, INT64_MAX, true);
}

static int reduce(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle op,
                  int64_t *values, int count, bool may_sleep)
{
    mpi_slot request;
    const int error = wtimep_mpi.Iallreduce(wtimep_mpi.in_place, values, count, wtimep_mpi.int64,
                                            op, comm, &request);

    return error ? error : wait_until(clock, &request, INT64_MAX, may_sleep);
}

int wtimep_mpi_reduce(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle op,
                      int64_t *values, int count)
{
    return reduce(clock, comm, op, values, count, false);
}

int wtimep_mpi_dup(const struct wtime_mpi_clock *clock, mpi_handle comm, mpi_handle *copy)
{
    mpi_slot made, request;
    const int error = complete(clock, wtimep_mpi.Comm_idup(comm, &made, &request), &request);

    if (!error)
        *copy = mpi_load(&made);
    return error;
}

int wtimep_mpi_send(const struct wtime_mpi_clock *clock, int peer, const void *bytes, size_t size)
{
    mpi_slot request;

    return complete(
        clock, wtimep_mpi.Issend(bytes, (int)size, wtimep_mpi.byte, peer, 0, clock->all, &request),
        &request);
}

int wtimep_mpi_receive(const struct wtime_mpi_clock *clock, int peer, void *bytes, size_t size)
{
    mpi_slot request;

    return complete(
        clock, wtimep_mpi.Irecv(bytes, (int)size, wtimep_mpi.byte, peer, 0, clock->all, &request),
        &request);
}

int wtimep_mpi_agree(const struct wtime_mpi_clock *clock, int error)
{
    int error_class = wtimep_mpi.err_other;

    wtimep_mpi.Error_class(error, &error_class);

    int64_t worst = error_class;

    error = reduce(clock, clock->all, wtimep_mpi.max, &worst, 1, true);
    return first_error(error, (int)worst);
}
