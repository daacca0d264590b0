/* Records in, findings out. profiler/doc/waiting.md describes the method. */
#ifndef WTIME_ANALYSE_INCLUDED
#define WTIME_ANALYSE_INCLUDED

#include "findings.h"
#include "record/record.h"
#include "regions/channel.h"

/* Collective. Either each rank of the channel passes its own record, or the only one passes all
 * that there are, sorted by rank. They have passed wtimep_calls_check(), and agree on the number of
 * ranks. Rank 0 gets the findings, whose arena it frees whatever the result. That is 0 or an errno
 * value, and the same on all ranks. */
int wtimep_analyse(const struct channel *channel, const struct record *records, size_t count,
                   bool wants_marks, struct findings *findings);

#endif
