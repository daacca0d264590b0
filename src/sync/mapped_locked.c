/* global.c for CPUs whose 64-bit atomics would need libatomic. Here a reader may have to wait. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <wtime/sync.h>

struct wtime_sync_clock {
    atomic_int is_taken;
    wtime_instant latest;
    wtime_sync_model model;
};

wtime_sync_clock *wtime_sync_clock_create(const wtime_sync_model *model)
{
    wtime_sync_clock *clock = calloc(1, sizeof *clock);

    if (clock)
        clock->model = *model;
    return clock;
}

void wtime_sync_clock_destroy(wtime_sync_clock *clock)
{
    free(clock);
}

static wtime_instant read_then_replace(wtime_sync_clock *clock, const wtime_sync_model *model)
{
    const wtime_instant local = wtime_now();

    while (atomic_exchange(&clock->is_taken, 1))
        continue;

    const wtime_instant mapped = wtime_sync_to_global(&clock->model, local);
    const wtime_instant now = mapped.ns > clock->latest.ns ? mapped : clock->latest;

    clock->latest = now;
    if (model)
        clock->model = *model;
    atomic_store(&clock->is_taken, 0);
    return now;
}

void wtime_sync_clock_set(wtime_sync_clock *clock, const wtime_sync_model *model)
{
    read_then_replace(clock, model);
}

wtime_instant wtime_sync_clock_now(wtime_sync_clock *clock)
{
    return read_then_replace(clock, NULL);
}
