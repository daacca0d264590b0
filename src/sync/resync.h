/* What our MPI libraries need of a wtime_sync_keeper, beyond <wtime/sync.h>. */
#ifndef WTIME_RESYNC_INCLUDED
#define WTIME_RESYNC_INCLUDED

#include <wtime/sync.h>

struct resync_totals {
    int64_t met, missed; /* rounds */
    wtime_span spent;
};

WTIME_API struct resync_totals wtimep_resync_totals(const wtime_sync_keeper *keeper);

#endif
