/* mapped.c for CPUs whose 64-bit atomics would need libatomic. Here a reader may have to wait. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "course.h"
#include "mapped.h"

struct wtime_sync_clock {
    atomic_int is_locked;
    int64_t floor_ns;
    struct course course;
};

static void lock(wtime_sync_clock *clock)
{
    while (atomic_exchange(&clock->is_locked, 1))
        continue;
}

static int64_t read_locked(wtime_sync_clock *clock, int64_t local_ns)
{
    const int64_t ns = on_course(&clock->course, local_ns);

    if (ns > clock->floor_ns)
        clock->floor_ns = ns;
    return clock->floor_ns;
}

static void unlock(wtime_sync_clock *clock)
{
    atomic_store(&clock->is_locked, 0);
}

int64_t wtimep_sync_clock_map(wtime_sync_clock *clock, int64_t local_ns)
{
    lock(clock);

    const int64_t ns = read_locked(clock, local_ns);

    unlock(clock);
    return ns;
}

wtime_instant wtime_sync_clock_now(wtime_sync_clock *clock)
{
    return (wtime_instant){wtimep_sync_clock_map(clock, wtime_now().ns)};
}

double wtimep_sync_clock_seconds(wtime_sync_clock *clock)
{
    return wtime_instant_to_s(wtime_sync_clock_now(clock));
}

wtime_span wtimep_sync_clock_bound(wtime_sync_clock *clock)
{
    lock(clock);

    const int64_t local_ns = wtime_now().ns, shown_ns = read_locked(clock, local_ns);
    const wtime_span bound = wtimep_course_bound(&clock->course, local_ns, shown_ns);

    unlock(clock);
    return bound;
}

wtime_instant wtime_sync_clock_slew(wtime_sync_clock *clock, const wtime_sync_model *model,
                                    wtime_span length)
{
    lock(clock);

    const int64_t local_ns = wtime_now().ns, shown_ns = read_locked(clock, local_ns);
    const struct course course = wtimep_course_to(model, local_ns, shown_ns, length.ns);

    clock->course = course;
    unlock(clock);
    return (wtime_instant){course.slew_end_ns > local_ns ? course.slew_end_ns : local_ns};
}

void wtime_sync_clock_set(wtime_sync_clock *clock, const wtime_sync_model *model)
{
    wtime_sync_clock_slew(clock, model, wtime_span_from_ns(0));
}

wtime_sync_clock *wtime_sync_clock_create(const wtime_sync_model *model)
{
    wtime_sync_clock *clock = calloc(1, sizeof *clock);

    if (clock)
        clock->course = wtimep_course_to(model, 0, 0, 0);
    return clock;
}

void wtime_sync_clock_destroy(wtime_sync_clock *clock)
{
    free(clock);
}
