/* What tells a thread that has more work from one that lacks its CPU, or is blocked. Each thread
 * reads its own times now and then, so a signal handler that saves them only copies memory. */
#ifndef WTIME_WRAP_CPU_USE_INCLUDED
#define WTIME_WRAP_CPU_USE_INCLUDED

#include "record/calls_lane.h"
#include "record/cpu_times.h"

struct cpu_use {
    struct cpu_times sums;
    struct cpu_times latest; /* the system's counters, with wtime_now() as the length */
    long switches;           /* how often the thread had blocked by then */
    bool is_main;            /* the thread called MPI_Init */
};

/* Sets `cpus`, if the system gives them. */
void wtimep_read_cpus(struct record_run *run);

/* The CPU time of all threads. Safe in a signal handler. */
int64_t wtimep_process_cpu_ns(void);

/* Only the lane's own thread calls these two. The second adds the times since the previous call of
 * either, unless the measuring is off, and returns when it should next be called. */
void wtimep_cpu_use_start(struct cpu_use *use, const struct lane *lane);
int64_t wtimep_cpu_use_update(struct cpu_use *use, const struct lane *lane);

/* Safe in a signal handler, on any thread. */
void wtimep_cpu_use_save(const struct cpu_use *use, struct record_sink *sink);

#endif
