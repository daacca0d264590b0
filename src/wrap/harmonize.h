/* `wtime-run --harmonize`: a barrier of the whole world ends in a harmonized start. */
#ifndef WTIME_HARMONIZE_INCLUDED
#define WTIME_HARMONIZE_INCLUDED

#include "mpi/sync.h"

/* Collective over the world. False, having said why, if barriers have to stay as they are. */
bool wtimep_harmonize_start(const struct wtime_mpi_clock *clock);

/* After a barrier on `comm`. It does nothing unless that spans the world. */
int wtimep_harmonize(mpi_handle comm);

/* Collective over the world. Rank 0 says how many starts were missed. */
void wtimep_harmonize_finish(void);

#endif
