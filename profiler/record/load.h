/* Reading a record from a file, which may hold anything. A result that is a text is NULL, or says
 * what is wrong. */
#ifndef WTIME_RECORD_LOAD_INCLUDED
#define WTIME_RECORD_LOAD_INCLUDED

#include <stdio.h>
#include <wtime/profile.h>

#include "take.h"

/* More than any job has. The analysis takes memory for each rank, even if its record is missing. */
enum { MAX_RECORD_RANKS = 1 << 20 };

/* Reads and checks a record. Without `wants_events`, BLOCK_EVENTS is left empty: the traces of a
 * whole job need not fit in memory. After a failure there is nothing to free. */
const char *wtimep_record_read(struct record *record, FILE *file, bool wants_events);

/* Likewise from a path, which the record keeps. */
const char *wtimep_record_load(struct record *record, const char *path, bool wants_events);

/* Like wtime_trace_walk(), for a record that was read with its events. Gives EINVAL at an event
 * that cannot be. */
int wtimep_record_walk_events(const struct record *record,
                              int (*visit)(const wtime_trace_event *event, void *context),
                              void *context);

#endif
