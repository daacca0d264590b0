/* The trace in Chrome's JSON. Results are 0 or an errno value. A process on its own
 * allocates nothing for it. */
#ifndef WTIME_TIMELINE_INCLUDED
#define WTIME_TIMELINE_INCLUDED

#include <wtime/profile.h>

#include "channel.h"
#include "mark.h"
#include "output/output.h"

/* The event is the first member of a struct walked_event. */
typedef int event_visitor(const wtime_trace_event *event, void *context);

/* The events of one rank, which a viewer shows as a process. */
struct timeline_track {
    int rank;
    const char *partial; /* why its run is not all there, or NULL */
    int64_t dropped;     /* calls that it lacks */
    int64_t last_ns;     /* a local time near its last event */
    void *context;       /* for these two functions */

    /* Like wtime_trace_walk(), for which NULL stands. */
    int (*walk)(void *context, event_visitor *visit, void *visit_context);

    /* Maps a local stamp to the job's time, and gives the most that the result is off. If this is
     * NULL the track stays on the local clock, and its "pid" is the process ID and not the rank. */
    int64_t (*to_global)(void *context, int64_t local_ns, int64_t *bound_ns);
};

/* This process's track as of now, on the local clock. */
struct timeline_track wtimep_timeline_own_track(int rank, const char *partial);

struct timeline {
    const struct channel *channel;       /* NULL for a process on its own */
    const struct timeline_track *tracks; /* those that this rank contributes; at least one */
    size_t track_count;

    /* These count on rank 0 only. A mark's time, less `marks_origin_ns`, is the job's time. */
    const char *partial;
    const struct wait_mark *marks;
    size_t mark_count;
    int64_t marks_origin_ns;
};

/* What is summed over the tracks. Only rank 0 knows the job's sums, and all know the origin. */
struct timeline_totals {
    int64_t first_ns, last_ns; /* of all events, in the job's time */
    int64_t origin_ns;         /* what "ts" counts from */
    int64_t dropped, bound_ns;
};

/* The parts of the text. The first finds a track's times, and the second adds its other totals. */
struct timeline_totals wtimep_timeline_measure(const struct timeline_track *track);
int wtimep_timeline_print_track(struct printer *printer, const struct timeline_track *track,
                                bool is_first, struct timeline_totals *totals);
void wtimep_timeline_print_end(struct printer *printer, const struct timeline *timeline,
                               const struct timeline_totals *totals);

/* Collective: rank 0 writes the tracks of all ranks to its `destination`. If a setting asked for
 * that, it also says if the trace failed, lacks calls, or is too large for a browser. `error` is
 * this rank's so far; unless that is 0, the pointers may be NULL. All get one result. */
int wtimep_timeline_write(const struct timeline *timeline, int error, struct output *output,
                          struct destination *destination);

/* What the program's own calls do: writes the trace with `track`, or the report if that is NULL.
 * With a channel it is collective, and only rank 0's pattern counts. */
WTIME_API int wtimep_write_file(const char *pattern, const struct channel *channel,
                                const struct timeline_track *track);

#endif
