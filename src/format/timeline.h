/* The trace in Chrome's JSON, where each rank is a process. Results are 0 or an errno value. */
#ifndef WTIME_TIMELINE_INCLUDED
#define WTIME_TIMELINE_INCLUDED

#include <stdint.h>
#include <stdio.h>

#include "analysis/channel.h"

/* Maps a local stamp to the job's time, and gives the most that the result is off. The stamps come
 * in no order, and a later one must never map to an earlier time. */
struct time_map {
    int64_t (*to_global)(void *context, int64_t local_ns, int64_t *bound_ns);
    void *context;
};

/* This process's trace. With a NULL map it stays on the local clock, and its "pid" is the process
 * ID and not the rank. `partial` is NULL, or why the run is not all there, in plain words of ours.
 */
int wtimep_timeline_print(FILE *file, int rank, const struct time_map *map, const char *partial);

/* Collective: rank 0 writes all ranks' traces to `path`, which it takes as it stands. `error` is
 * this rank's so far. The result is the same on all ranks, and the file is kept only if it is 0.
 * Unless `dropped` is NULL, rank 0 gets there the number of calls that the trace lacks. */
int wtimep_timeline_merge(const struct channel *channel, int error, const char *path,
                          const struct time_map *map, uint64_t *dropped);

#endif
