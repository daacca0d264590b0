/* The clock of MPI_COMM_WORLD, which MPI_Wtime reads under `wtime-run --global`. */
#ifndef WTIME_WORLD_INCLUDED
#define WTIME_WORLD_INCLUDED

#include "mpi/sync.h"

/* Inside MPI_Init, once MPI runs; and inside MPI_Finalize, while it still does. */
void wtimep_world_start(void);
void wtimep_world_finish(void);

/* What the library does besides keeping the clock: collectives.c or job.c defines these. The first
 * is called after the first sync, even if that failed, and the second on entering MPI_Finalize. The
 * third is called after the last sync, while the clock's communicators still exist. */
void wtimep_job_start(void);
void wtimep_job_stop(void);
void wtimep_job_finish(void);

/* NULL before the first sync and after MPI_Finalize, or if the sync failed. */
struct wtime_mpi_clock *wtimep_world_clock(void);

/* What MPI_WTIME_IS_GLOBAL is to read; NULL before the first sync. */
const int *wtimep_world_is_global(void);

/* What MPI_Wtime read, in nanoseconds, when wtime_now() read `local_ns`. The first is cheap, and is
 * for a stamp of a moment ago. The second is for a stamp of any age, and gives the most that the
 * result is off. Any thread may call them, also after MPI_Finalize. */
int64_t wtimep_world_map_fresh(int64_t local_ns);
int64_t wtimep_world_map(int64_t local_ns, int64_t *bound_ns);

/* The worst bound that this rank's clock has had so far. Any thread may ask. */
int64_t wtimep_world_worst_bound_ns(void);

/* Called by any thread after a blocking collective on `comm`, which is as the program passed it.
 * `synchronizes` is true if no rank can leave that collective before all have entered it. */
void world_after_collective(mpi_handle comm, bool synchronizes);

#endif
