/* The table of the MPI calls that wtime-run wraps. Each family has its part in calls/. A row is
 *
 *     X(name, waits, kind, parameters...)
 *
 * `waits` is all that the clock needs to know of a call; wrap.h gives it its meaning:
 *
 *   LOCAL          It returns without waiting for another rank.
 *   BLOCKING       It can wait, or it polls.
 *   ON_COMM        It is a blocking collective on `comm`.
 *   SYNCHRONIZING  It is one that no rank can leave before all have entered it.
 *   BARRIER        It is MPI_Barrier.
 *   SPAWNING       It starts other processes.
 *
 * `kind` says what the call is, such as a SEND or a WAIT, for a wrapper that measures it. A kind
 * that begins with I is the non-blocking form. An OPAQUE call may need any other rank.
 * Each parameter's name gives its type, by calls/parameters.h.
 *
 * Every call in a list that is marked LARGE also has a large-count form, whose name ends in _c. */
#ifndef WTIME_CALLS_INCLUDED
#define WTIME_CALLS_INCLUDED

#include "calls/collectives.h"
#include "calls/communicators.h"
#include "calls/files.h"
#include "calls/messages.h"
#include "calls/parameters.h"
#include "calls/windows.h"

#define EACH_LARGE_CALL(X)                                                                         \
    LARGE_MESSAGE_CALLS(X) LARGE_COLLECTIVE_CALLS(X) LARGE_WINDOW_CALLS(X) LARGE_FILE_CALLS(X)
#define EACH_OTHER_CALL(X)                                                                         \
    MESSAGE_CALLS(X)                                                                               \
    REQUEST_CALLS(X) COLLECTIVE_CALLS(X) COMMUNICATOR_CALLS(X) WINDOW_CALLS(X) FILE_CALLS(X)

#endif
