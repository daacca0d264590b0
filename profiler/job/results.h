/* The report and the trace of `wtime-run --report` and `--trace`. */
#ifndef WTIME_RESULTS_INCLUDED
#define WTIME_RESULTS_INCLUDED

#include "mpi/sync.h"

/* Collective over the world, inside MPI_Init, for the features of enum feature. It names a path
 * that cannot be written. From then on, a job that ends early leaves its records, and merges them.
 */
void wtimep_results_start(const struct wtime_mpi_clock *clock, unsigned features);

/* Collective over the world: writes the job's files, and removes its records. */
void wtimep_results_write(void);

/* In its place, if the ranks can no longer talk: the job ends as if early, and the program goes on.
 * `reason` must last. */
void wtimep_results_abandon(const char *reason);

#endif
