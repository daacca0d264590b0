/* Before the sync, nobody knows how the nodes' clocks differ. An interval that spans MPI_Init can
 * therefore be right only if MPI_Wtime begins by counting from the start of the process. If any
 * rank has read it by the end of the sync, all go on to count from the start of the earliest
 * process, so that each steps forward by no more than it started late. Otherwise they take rank 0's
 * origin. */
#include "private_config.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "origin.h"
#include "sync/mapped.h"
#include "timers.h"

enum { MAX_WAIT_NS = 1000000000, LEASE_ERROR_NS = 1000, SLEW_NS = 100000 };

static wtime_sync_clock *_Atomic shown;

/* Set while a rank that has reported no read waits to hear what the origin is. */
static atomic_bool is_deciding;
static pthread_t decider;
static int64_t wait_end_ns;
static atomic_bool was_read_too_late;

static double global_seconds(void)
{
    return wtimep_sync_clock_seconds(atomic_load_explicit(&shown, memory_order_relaxed));
}

/* A thread whose first read comes too late to be reported waits for the outcome. The wait has a
 * limit, since that thread might hold a lock of the MPI library's. */
double wtimep_seconds_before_sync(void)
{
    while (atomic_load(&is_deciding)) {
        if (pthread_equal(decider, pthread_self()) || wtime_now().ns > wait_end_ns) {
            atomic_store(&was_read_too_late, true);
            break;
        }
        sched_yield();
    }
    return wtime_instant_to_s((wtime_instant){wtimep_origin_map(wtime_now().ns)});
}

double wtimep_global_seconds(void)
{
    return wtimep_timers_read();
}

int64_t wtimep_origin_map(int64_t local_ns)
{
    wtime_sync_clock *clock = atomic_load_explicit(&shown, memory_order_acquire);

    return clock ? wtimep_sync_clock_map(clock, local_ns) : local_ns - wtimep_timers_start_ns();
}

/* The clock begins as the one that it replaces, so that the change cannot turn time back. It then
 * steps forward, or slows down for a moment if it has drifted ahead since the origin was chosen. */
static void switch_to(struct wtime_mpi_clock *clock)
{
    const wtime_sync_model before = {.offset = {-wtimep_timers_start_ns()}};
    const wtime_sync_model after = wtimep_mpi_shown_model(clock);
    const bool may_be_read = clock->origin_ns != 0 || wtimep_timers_were_read();
    const wtime_instant now = wtime_now();
    const bool is_behind =
        wtime_sync_to_global(&after, now).ns < wtime_sync_to_global(&before, now).ns;

    wtime_sync_clock_destroy(clock->global);
    clock->global = wtime_sync_clock_create(may_be_read ? &before : &after);
    if (!clock->global) {
        perror("wtime-run");
        abort();
    }
    atomic_store(&shown, clock->global);
    wtimep_sync_clock_slew(clock->global, &after, wtime_span_from_ns(is_behind ? SLEW_NS : 0));
    wtimep_timers_set_source(clock->leader == 0 && clock->origin_ns == 0 ? wtime_seconds
                                                                         : global_seconds);
}

int wtimep_origin_join(struct wtime_mpi_clock *clock)
{
    enum { FROM_START, MINUS_START, WORDS };
    const wtime_instant now = wtime_now();
    const int64_t age_ns = now.ns - wtimep_timers_start_ns();
    int64_t most[WORDS];

    decider = pthread_self();
    wait_end_ns = now.ns + MAX_WAIT_NS;
    /* In this order, a first read is either seen here or sees the flag. */
    atomic_store(&is_deciding, true);
    most[FROM_START] = wtimep_timers_were_read() || wtimep_timers_count_from_start();
    most[MINUS_START] = age_ns - wtime_sync_to_global(&clock->model, now).ns + LEASE_ERROR_NS;
    if (most[FROM_START])
        atomic_store(&is_deciding, false);

    const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, most, WORDS);

    if (!error) {
        clock->origin_ns = most[FROM_START] ? -most[MINUS_START] : 0;
        switch_to(clock);
    }
    atomic_store(&is_deciding, false);
    if (!error && !most[FROM_START] && atomic_load(&was_read_too_late))
        fprintf(stderr,
                "wtime: on rank %d, MPI_Wtime was first read at the very end of MPI_Init, and has "
                "since stepped to rank 0's origin; --origin=start avoids that\n",
                clock->rank);
    return error;
}

static bool shows_our_time(const char *name)
{
    double (*const theirs)(void) = (double (*)(void))dlsym(RTLD_DEFAULT, name);

    if (!theirs || theirs == wtimep_timers_read)
        return true;

    const int64_t before_ns = wtimep_origin_map(wtime_now().ns);
    const int64_t ns = wtime_span_from_s(theirs()).ns;

    return before_ns - LEASE_ERROR_NS <= ns &&
           ns <= wtimep_origin_map(wtime_now().ns) + LEASE_ERROR_NS;
}

bool wtimep_origin_is_in_effect(void)
{
    return shows_our_time("PMPI_Wtime") && shows_our_time("MPI_Wtime");
}
