/* From an object and an offset to a symbol, a file and a line. */
#ifndef WTIME_LOOKUP_INCLUDED
#define WTIME_LOOKUP_INCLUDED

#include "analysis/findings.h"

/* Fills in what can be found for the sites that have an object, or else their `problem`, with
 * memory from `arena`. A site that was inlined in the program gets the place of that as its caller.
 * A site without a fingerprint is trusted only if its object is no newer than `date_s`. */
void wtimep_look_up(struct site_finding *sites, size_t count, int64_t date_s, struct arena *arena);

#endif
