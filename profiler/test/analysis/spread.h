/* Runs the analysis as MPI_Finalize does, with each record on a rank of its own. */
#ifndef TEST_ANALYSIS_SPREAD_INCLUDED
#define TEST_ANALYSIS_SPREAD_INCLUDED

#include "job.h"

/* The most that any one rank took. Its time includes waiting for the others, on a network with a
 * latency of 5 us and 1 GB/s. */
struct rank_cost {
    double cpu_s, elapsed_s, megabytes;
};

/* Returns rank 0's result. Unless `cost` is NULL, it is measured too. */
int analyse_spread(const struct sim *sim, struct findings *findings, struct rank_cost *cost);

#endif
