/* What tells a rank that has more work from one that lacks its CPU. What the system does not give
 * stays as it is. */
#ifndef WTIME_WRAP_CPU_USE_INCLUDED
#define WTIME_WRAP_CPU_USE_INCLUDED

#include "record/calls.h"

/* Sets `cpus`. */
void wtimep_read_cpus(struct record_run *run);

/* Sets the three CPU times, as since the process began. Safe in a signal handler. */
void wtimep_read_cpu_use(struct record_run *run);

#endif
