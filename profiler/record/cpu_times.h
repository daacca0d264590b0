/* The blocks that say how a rank's threads spent their time. They are a stored format, and the
 * records of the first releases lack them. */
#ifndef WTIME_RECORD_CPU_TIMES_INCLUDED
#define WTIME_RECORD_CPU_TIMES_INCLUDED

#include <stdint.h>

/* BLOCK_CPU_TIMES follows a thread's BLOCK_LANE. It leaves out what MPI_Pcontrol switched off. For
 * whatever is not user, system or queued time, the thread was blocked. */
struct cpu_times {
    int64_t length_ns;
    int64_t mpi_ns; /* in calls that communicate */
    int64_t user_ns, system_ns;
    int64_t queued_ns;  /* ready to run, but without a CPU */
    int64_t process_ns; /* the CPU time of all the rank's threads; only the main thread has it */
};

/* BLOCK_STOPS: the longest stretches for most of which the process stood still, in job time. */
struct stop {
    int64_t from_ns, until_ns;
    int64_t was_communicating; /* 1 if most of it was in MPI, where a rank usually keeps running */
};

#endif
