#ifndef BENCH_SYNC_CRYSTAL_INCLUDED
#define BENCH_SYNC_CRYSTAL_INCLUDED

#include <stdint.h>

/* The real clock, which all ranks on the machine share. */
int64_t crystal_truth_ns(void);

/* The MPI library's own definition of a function that wtime-run may have replaced. */
void *mpis_own(const char *name);

#endif
