/* From an object and an offset to a symbol, a file and a line. */
#ifndef WTIME_LOOKUP_INCLUDED
#define WTIME_LOOKUP_INCLUDED

#include "analysis/findings.h"

/* Fills in what can be found for the sites that have an object, with strings from `arena`. An
 * object that was modified after `newest_s` is not the one that ran, and is left alone. Returns
 * NULL, or a sentence for the report on why lines are missing. */
const char *wtimep_look_up(struct site_finding *sites, size_t count, int64_t newest_s,
                           struct arena *arena);

#endif
