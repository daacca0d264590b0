/* Where in the program the sampled calls were made. */
#ifndef WTIME_WRAP_SITES_INCLUDED
#define WTIME_WRAP_SITES_INCLUDED

#include "record/calls_lane.h"
#include "record/open_call.h"

void wtimep_sites_start(void);

/* Notes the loaded objects and the calling thread's frames, so that a signal handler knows them.
 * It is called at the first call of each MPI function, and does nothing before the start. */
void wtimep_sites_learn(void);

/* Inside the wrapper of the lane's event: its site, from 1, or 0 if there is no room for it. */
uint16_t wtimep_find_site(const struct lane *lane);

/* Gives `call` the site with that `number`, or if that is 0, what can be found from the return
 * address and the frame of its wrapper. `frame` may be NULL. Safe in a signal handler. */
void wtimep_site_of_open_call(struct record_open_call *call, uint16_t number, const void *caller,
                              const void *frame);

/* Puts the sites, their contexts and the names. Safe in a signal handler, on any thread. */
void wtimep_sites_save(struct record_sink *sink);

/* open_call.c: puts BLOCK_OPEN_CALL if the thread waits. Safe in a signal handler, on any thread.
 */
struct mpi_thread;
void wtimep_open_call_save(const struct mpi_thread *thread, int64_t now_ns,
                           struct record_sink *sink);

/* python.c: the innermost line of Python that the calling thread runs. Unless `may_wait`, that is
 * found only if the thread holds the interpreter's lock. */
struct script_line {
    char file[256], function[64];
    int line;
};
bool wtimep_find_script_line(struct script_line *found, bool may_wait);

/* Looks for the interpreter. That takes the loader's lock, so it is done at the start. */
void wtimep_find_python(void);

#endif
