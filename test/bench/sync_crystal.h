#ifndef BENCH_SYNC_CRYSTAL_INCLUDED
#define BENCH_SYNC_CRYSTAL_INCLUDED

#include <stdint.h>

/* The real clock, which all ranks on the machine share. */
int64_t crystal_truth_ns(void);

#endif
