/* Runs a wtime_sync_keeper over MPI, at the ends of the program's own calls, from any thread. */
#ifndef WTIME_MPI_KEEPER_INCLUDED
#define WTIME_MPI_KEEPER_INCLUDED

#include "sync.h"
#include "sync/resync.h"

struct keeper;

/* Collective, for a job with more than one clock. `interval` is 0 for the default, and the same on
 * all ranks. After an error, `*keeper` is NULL on all of them. */
int wtimep_keeper_start(struct wtime_mpi_clock *clock, wtime_span interval, struct keeper **keeper);

/* Resyncs if that is due, and otherwise costs one read of the clock. `synchronizes` says that the
 * call was a collective on `comm` which no rank can leave before all have entered it. If it is
 * false, `comm` is not used. Returns how long the resync took, or 0 if there was none. */
wtime_span wtimep_keeper_try(struct keeper *keeper, mpi_handle comm, bool synchronizes);

/* Collective, and frees the keeper. Returns this rank's totals. */
struct resync_totals wtimep_keeper_stop(struct keeper *keeper);

#endif
