/* `wtime-run --harmonize`: a barrier of the whole world ends in a harmonized start. */
#ifndef WTIME_HARMONIZE_INCLUDED
#define WTIME_HARMONIZE_INCLUDED

#include "mpi/sync.h"

/* Collective over the world. False, having said why, if barriers have to stay as they are. */
bool wtimep_harmonize_start(const struct wtime_mpi_clock *clock);

typedef int barrier_function(mpi_handle comm);

/* Returns what the calling thread is to call in place of `barrier`. That function calls `barrier`,
 * and goes on to a harmonized start if its communicator spans the world. */
barrier_function *wtimep_harmonized(barrier_function *barrier);

/* Collective over the world. Rank 0 says how many starts were missed. */
void wtimep_harmonize_finish(void);

#endif
