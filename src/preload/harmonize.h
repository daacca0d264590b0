/* `wtime-run --harmonize`: a barrier of the whole world ends in a harmonized start. */
#ifndef WTIME_HARMONIZE_INCLUDED
#define WTIME_HARMONIZE_INCLUDED

#include "wrap/thread.h"

/* Collective over the world. False, having said why, if barriers have to stay as they are. */
bool wtimep_harmonize_start(const struct wtime_mpi_clock *clock);

/* Calls the thread's `barrier`, and goes on to a harmonized start if `comm` spans the world. */
int wtimep_harmonized_barrier(mpi_handle comm);

typedef int barrier_function(mpi_handle comm);

HOT barrier_function *barrier_to_call(struct mpi_thread *thread, barrier_function *next)
{
    if (!thread || !(wrapping() & WRAP_HARMONIZE))
        return next;
    thread->barrier = next;
    return wtimep_harmonized_barrier;
}

/* Collective over the world. Rank 0 says how many starts were missed. */
void wtimep_harmonize_finish(void);

#endif
