/* What our MPI libraries need of a wtime_sync_clock, beyond <wtime/sync.h>. Any thread may call
 * these, at any moment. */
#ifndef WTIME_MAPPED_INCLUDED
#define WTIME_MAPPED_INCLUDED

#include <wtime/sync.h>

/* What the clock read when wtime_now() returned `local_ns`, a moment ago. */
WTIME_API int64_t wtimep_sync_clock_map(wtime_sync_clock *clock, int64_t local_ns);

/* wtime_sync_clock_now(), in seconds. */
WTIME_API double wtimep_sync_clock_seconds(wtime_sync_clock *clock);

/* The most that the clock is off now. */
WTIME_API wtime_span wtimep_sync_clock_bound(wtime_sync_clock *clock);

#endif
