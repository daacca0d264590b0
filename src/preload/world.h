/* The clock of MPI_COMM_WORLD, which MPI_Wtime reads under `wtime-run --global`. */
#ifndef WTIME_WORLD_INCLUDED
#define WTIME_WORLD_INCLUDED

#include "mpi/sync.h"

/* MPI_Init calls start, once MPI runs. MPI_Finalize calls stop, which ends the resyncs with a last
 * measurement, and then finish, which frees the communicators. */
void wtimep_world_start(void);
void wtimep_world_stop(void);
void wtimep_world_finish(void);

/* NULL before the first sync and after MPI_Finalize, or if the sync failed. */
struct wtime_mpi_clock *wtimep_world_clock(void);

/* What MPI_WTIME_IS_GLOBAL is to read; NULL before the first sync. */
const int *wtimep_world_is_global(void);

/* Rank 0's OS clock when wtime_now() read `local_ns`, a moment ago. It takes a few nanoseconds and
 * no system call, on any thread. Without a sync it returns `local_ns`. */
int64_t wtimep_world_global_ns(int64_t local_ns);

/* Whether this rank takes part in resyncs, and so needs the two calls below. It does not change
 * between wtimep_world_start() and wtimep_world_stop(), and may differ between ranks. */
bool wtimep_world_has_resyncs(void);

/* Called by any thread after a blocking collective on `comm`, which is as the program passed it.
 * `synchronizes` is true if no rank can leave that collective before all have entered it. */
void wtimep_world_after_collective(mpi_handle comm, bool synchronizes);

/* Called by any thread after any other call that can wait. */
void wtimep_world_after_call(void);

/* Says, once for the job, that the children will not be covered. */
void wtimep_world_before_spawn(int root, mpi_handle comm);

#endif
