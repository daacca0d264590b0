/* Where in the program the sampled calls were made. */
#ifndef WTIME_WRAP_SITES_INCLUDED
#define WTIME_WRAP_SITES_INCLUDED

#include "record/calls_lane.h"

void wtimep_sites_start(void);

/* Inside the wrapper of the lane's event: its site, from 1, or 0 if there is no room for it. */
uint16_t wtimep_find_site(const struct lane *lane);

/* Puts the sites, their contexts and the names. Safe in a signal handler, on any thread. */
void wtimep_sites_save(struct record_sink *sink);

/* python.c: the innermost line of Python that the calling thread runs. Unless `may_wait`, that is
 * found only if the thread holds the interpreter's lock. */
struct script_line {
    char file[256], function[64];
    int line;
};
bool wtimep_find_script_line(struct script_line *found, bool may_wait);

#endif
