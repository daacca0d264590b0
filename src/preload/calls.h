/* The table of the MPI calls that wtime-run wraps. Each family has its part in a header of its own,
 * with the functions that its rows name. A row is
 *
 *     X(name, before, after, last, parameters...)
 *
 * and wrappers.c makes a wrapper of it. The three hooks are expressions that see the parameters:
 *
 *   before  runs first, also inside another call. Then `thread` is NULL.
 *   after   runs after the exit stamp of a call that has succeeded, and ends the event.
 *   last    runs if the call has failed, or if the clock needs chances to resync. It sees `error`.
 *
 * Every call in a list that is marked LARGE also has a large-count form, whose name ends in _c. */
#ifndef WTIME_WRAP_CALLS_INCLUDED
#define WTIME_WRAP_CALLS_INCLUDED

#include "parameters.h"
#include "wrap/collectives.h"
#include "wrap/communicators.h"
#include "wrap/files.h"
#include "wrap/messages.h"
#include "wrap/requests.h"
#include "wrap/windows.h"

#define EACH_LARGE_CALL(X)                                                                         \
    LARGE_MESSAGE_CALLS(X) LARGE_COLLECTIVE_CALLS(X) LARGE_WINDOW_CALLS(X) LARGE_FILE_CALLS(X)
#define EACH_OTHER_CALL(X)                                                                         \
    MESSAGE_CALLS(X)                                                                               \
    REQUEST_CALLS(X) COLLECTIVE_CALLS(X) COMMUNICATOR_CALLS(X) WINDOW_CALLS(X) FILE_CALLS(X)

#define CALL_NUMBER(name, ...) CALL_##name,
#define LARGE_CALL_NUMBERS(name, ...) CALL_##name, CALL_##name##_c,

/* The first two have no row. */
enum call {
    CALL_Finalize,
    CALL_Pcontrol,
    EACH_OTHER_CALL(CALL_NUMBER) EACH_LARGE_CALL(LARGE_CALL_NUMBERS) CALLS
};

extern const char *const wtimep_call_names[CALLS];

#endif
