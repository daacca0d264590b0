/* The report and the trace of `wtime-run --report` and `--trace`. */
#ifndef WTIME_RESULTS_INCLUDED
#define WTIME_RESULTS_INCLUDED

#include "mpi/sync.h"

/* Inside MPI_Init, for the features of enum feature. It names a path that cannot be written. From
 * then on, a rank that ends early leaves files of its own. */
void wtimep_results_start(const struct wtime_mpi_clock *clock, unsigned features);

/* The program's run ends now. */
void wtimep_results_stop(void);

/* Collective over the world: writes the job's files, in place of the ranks' own. */
void wtimep_results_write(void);

/* In its place, if the ranks cannot merge. */
void wtimep_results_abandon(const char *reason);

#endif
