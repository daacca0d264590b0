/* How a tool that measures the job's MPI calls takes part in the job's life. */
#ifndef WTIME_TOOL_INCLUDED
#define WTIME_TOOL_INCLUDED

#include "mpi/sync.h"

/* The first three are collective over the world, and are called only if the job wants a report or a
 * trace. */
struct tool {
    /* The last thing in MPI_Init. `features` is a set of enum feature. */
    void (*start)(const struct wtime_mpi_clock *clock, unsigned features);

    /* The first thing in MPI_Finalize. False if a rank has failed, and no more collectives may be
     * called. */
    bool (*stop)(const struct wtime_mpi_clock *clock);

    /* After the clock's last measurement, unless `stop` has returned false. */
    void (*finish)(void);

    /* Not collective, and called in any job: a resync has just held the calling thread up. */
    void (*note_pause)(wtime_span length);

    /* Likewise: the calling thread is inside the first call of an MPI function. */
    void (*note_first_call)(void);
};

/* NULL in a build that has no such tool. */
extern const struct tool *const wtimep_tool;

#endif
