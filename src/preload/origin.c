/* Before the sync, nobody knows how the nodes' clocks differ, so MPI_Wtime counts from the start of
 * the process. After it, all ranks count from the start of the job, which is that of its earliest
 * process, or with WTIME_ORIGIN=boot from the origin of rank 0's OS clock. Either way the change is
 * a step forward. */
#include "private_config.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "clock/clock.h"
#include "clock/promise.h"
#include "origin.h"
#include "sync/mapped.h"
#include "timers.h"

enum { SLEW_NS = 100000 };

/* NULL before the sync. It stays so on the ranks that share rank 0's OS clock, for which global
 * time is only a subtraction. */
static wtime_sync_clock *_Atomic mapped_clock;

/* On those ranks, the local time at which MPI_Wtime reads 0. */
static int64_t local_origin_ns;
static atomic_bool has_local_origin;

static int64_t local_origin(void)
{
    return atomic_load(&has_local_origin) ? local_origin_ns : wtimep_timers_start_ns();
}

int64_t wtimep_origin_map(int64_t local_ns)
{
    wtime_sync_clock *clock = atomic_load_explicit(&mapped_clock, memory_order_acquire);

    return clock ? wtimep_sync_clock_map(clock, local_ns) : local_ns - local_origin();
}

double wtimep_global_seconds(void)
{
    wtimep_timers_note_use();

    wtime_sync_clock *clock = atomic_load_explicit(&mapped_clock, memory_order_acquire);

    if (!clock) {
        const double local_s = wtimep_seconds_since(local_origin());

        /* After the switch, the local clock may be ahead of the one that replaced it. */
        clock = atomic_load(&mapped_clock);
        if (!clock)
            return local_s;
    }
    return wtimep_sync_clock_seconds(clock);
}

/* The clock begins as the one that it replaces, so that the change cannot turn time back. It then
 * steps forward, or slows down for a moment if it has drifted ahead since the origin was chosen. */
static void switch_to(struct wtime_mpi_clock *clock)
{
    /* This clock has whole nanoseconds, so it starts one ahead of the fractions shown so far. */
    const wtime_sync_model before = {.offset = {1 - wtimep_timers_start_ns()}};
    const wtime_sync_model after = wtimep_mpi_shown_model(clock);
    const wtime_instant now = wtime_now();
    const bool is_behind =
        wtime_sync_to_global(&after, now).ns < wtime_sync_to_global(&before, now).ns;

    wtime_sync_clock_destroy(clock->global);
    clock->global = wtime_sync_clock_create(&before);
    if (!clock->global) {
        perror("wtime-run");
        abort();
    }
    if (clock->leader == 0) {
        local_origin_ns = clock->origin_ns;
        atomic_store(&has_local_origin, true);
    } else {
        atomic_store(&mapped_clock, clock->global);
    }
    wtime_sync_clock_slew(clock->global, &after, wtime_span_from_ns(is_behind ? SLEW_NS : 0));
}

int wtimep_origin_join(struct wtime_mpi_clock *clock)
{
    const wtime_instant now = wtime_now();
    const int64_t age_ns = now.ns - wtimep_timers_start_ns();
    int64_t origin_ns = wtime_sync_to_global(&clock->model, now).ns - age_ns;

    wtimep_timers_check_settings();
    if (wtimep_timers_count_from_boot() && origin_ns > 0)
        origin_ns = 0;

    /* The earliest origin is the largest when negated. */
    int64_t negated_ns = -origin_ns;
    const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, &negated_ns, 1);

    if (!error) {
        clock->origin_ns = -negated_ns;
        switch_to(clock);
    }
    return error;
}

static bool shows_our_time(const char *name)
{
    double (*const theirs)(void) = (double (*)(void))dlsym(RTLD_DEFAULT, name);

    if (!theirs || theirs == wtimep_timers_read)
        return true;

    const int64_t before_ns = wtimep_origin_map(wtime_now().ns);
    const int64_t ns = wtime_span_from_s(theirs()).ns;

    return before_ns - MAX_CLOCK_ERROR_NS <= ns &&
           ns <= wtimep_origin_map(wtime_now().ns) + MAX_CLOCK_ERROR_NS;
}

bool wtimep_origin_is_in_effect(void)
{
    return shows_our_time("PMPI_Wtime") && shows_our_time("MPI_Wtime");
}
