/* Which clock MPI_Wtime reads under wtime-run --global, and where that clock begins. */
#ifndef WTIME_ORIGIN_INCLUDED
#define WTIME_ORIGIN_INCLUDED

#include "mpi/sync.h"

/* Collective. Sets the origin of `clock`, and points MPI_Wtime at it. */
int wtimep_origin_join(struct wtime_mpi_clock *clock);

/* What MPI_Wtime read, in nanoseconds, when wtime_now() read `local_ns`, a moment ago. */
int64_t wtimep_origin_map(int64_t local_ns);

/* False if the program's MPI_Wtime is another library's, and shows another time. */
bool wtimep_origin_is_in_effect(void);

#endif
