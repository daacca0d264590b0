/* What our MPI libraries need of a wtime_sync_clock, beyond <wtime/sync.h>. */
#ifndef WTIME_MAPPED_INCLUDED
#define WTIME_MAPPED_INCLUDED

#include <wtime/sync.h>

/* Like wtime_sync_clock_set(), but the clock neither steps nor stands: it runs fast or slow until
 * it is on `model`, as course.h says. Returns a local time by which it will be. */
WTIME_API wtime_instant wtimep_sync_clock_slew(wtime_sync_clock *clock,
                                               const wtime_sync_model *model, wtime_span length);

/* Any thread may call the rest, at any moment. */

/* What the clock read when wtime_now() returned `local_ns`, a moment ago. */
WTIME_API int64_t wtimep_sync_clock_map(wtime_sync_clock *clock, int64_t local_ns);

/* wtime_sync_clock_now(), in seconds. */
WTIME_API double wtimep_sync_clock_seconds(wtime_sync_clock *clock);

/* The most that the clock is off now. */
WTIME_API wtime_span wtimep_sync_clock_bound(wtime_sync_clock *clock);

#endif
