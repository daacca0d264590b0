/* How much of each blocking collective went on waiting for the last rank, and for which. */
#ifndef WTIME_WAITS_INCLUDED
#define WTIME_WAITS_INCLUDED

#include "analysis/calls.h"
#include "calls.h"
#include "communicators.h"

#define NAME_BOTH_FORMS(name, ...) COLLECTIVE_##name, COLLECTIVE_##name##_c,
enum collective { COLLECTIVE_Barrier, EACH_LARGE_COLLECTIVE(NAME_BOTH_FORMS) COLLECTIVES };
extern const char *const wtimep_collective_names[COLLECTIVES];

/* Once, inside MPI_Init; it is collective over the world. */
void wtimep_waits_start(const struct wtime_mpi_clock *clock);

/* Notes a call that has just ended. Its two stamps are local. Every rank of the communicator has
 * to do this for the same calls. */
void wtimep_waits_note(struct communicator *record, enum collective collective, int64_t bytes,
                       int64_t entry_ns, int64_t exit_ns);

/* Starts to reduce the calls that were noted on a communicator. */
communicator_hook wtimep_waits_flush;

/* Waits for all reductions. */
void wtimep_waits_finish(void);

/* Adds the results so far to `table`. Any thread may call this at any time. */
void wtimep_waits_tabulate(struct call_table *table);

#endif
