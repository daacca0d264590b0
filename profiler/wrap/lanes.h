/* The measuring of a rank's MPI calls, from the end of MPI_Init to MPI_Finalize. */
#ifndef WTIME_WRAP_LANES_INCLUDED
#define WTIME_WRAP_LANES_INCLUDED

#include "mpi/sync.h"
#include "record/calls_lane.h"

/* Collective, and the last thing in MPI_Init, so that the ranks leave it together. The result is
 * the same on all ranks. The caller then sets WRAP_TOOL. */
int wtimep_lanes_start(const struct wtime_mpi_clock *clock);

/* Collective: waits for the other ranks, as a call of MPI_Finalize, and ends the run. Returns an
 * error if a rank has failed. */
int wtimep_lanes_stop(const struct wtime_mpi_clock *clock);

/* Readies a new thread's lane, if calls are measured. False if memory ran out. */
bool wtimep_lanes_add(struct lane *lane);

/* A record_source for the blocks of record/calls.h. Safe in a signal handler, on any thread. */
void wtimep_lanes_save(struct record_sink *sink, int64_t saved_ns, void *unused);

/* wtime has just held the calling thread up, outside any MPI call. That is no computing. */
void wtimep_lanes_note_own_pause(wtime_span length);

#endif
