/* The harmonized start. One reduction finds when the last rank arrived, and the start is that plus
 * a *lead time*, which has to cover the reduction itself. The same reduction tells how much lead
 * time the previous start needed, so all ranks adapt it alike. */
#include "private_config.h"

#include <sched.h>

#include "base/numbers.h"
#include "sync.h"

enum {
    FIRST_LEAD_NS = 50000,
    MIN_LEAD_NS = 2000,
    MAX_LEAD_NS = 100000000,
    DECAY = 16,      /* a lead time that is too long shrinks by 1/16 at each start */
    ON_TIME_NS = 500 /* a rank that leaves within this and one clock step is on time */
};

/* After a miss the lead time only doubles, so that one preempted rank costs little. */
static int64_t adapt(int64_t lead_ns, int64_t needed_ns)
{
    if (lead_ns == 0)
        return FIRST_LEAD_NS;
    if (needed_ns > lead_ns)
        return min64(2 * lead_ns, MAX_LEAD_NS);
    if (needed_ns < lead_ns / 2 && lead_ns > MIN_LEAD_NS)
        return lead_ns - lead_ns / DECAY;
    return lead_ns;
}

int wtimep_mpi_start(const struct wtime_mpi_clock *clock, mpi_handle comm,
                     struct start_history *history, wtime_instant *start, bool *missed)
{
    const int64_t tolerance_ns = ON_TIME_NS + wtime_span_from_s(wtime_resolution()).ns;
    int64_t most[2] = {wtime_sync_clock_now(clock->global).ns, history->needed_ns};
    const int error = history->blocks ? wtimep_mpi.Allreduce(wtimep_mpi.in_place, most, 2,
                                                             wtimep_mpi.int64, wtimep_mpi.max, comm)
                                      : wtimep_mpi_reduce(clock, comm, wtimep_mpi.max, most, 2);

    if (error)
        return error;
    history->lead_ns = adapt(history->lead_ns, most[1]);

    const int64_t start_ns = most[0] + history->lead_ns;
    int64_t now_ns = wtime_sync_clock_now(clock->global).ns;

    history->needed_ns = now_ns - most[0];
    while (now_ns < start_ns) {
        if (clock->is_oversubscribed)
            sched_yield();
        now_ns = wtime_sync_clock_now(clock->global).ns;
    }
    start->ns = start_ns;
    *missed = now_ns - start_ns > tolerance_ns;
    return 0;
}
