/* Opening and closing regions. The public ends are in region.c itself. The public begins are in
 * begin.c, because the first of them has to read the settings for reports. */
#ifndef WTIME_REGION_INCLUDED
#define WTIME_REGION_INCLUDED

#include <stdbool.h>
#include <stddef.h>
#include <wtime.h>

struct thread;

/* Called at a thread's begin or end of a region, outside that region's stamps. It returns the time
 * from which it wants the thread's next call. */
typedef int64_t region_reminder(int64_t now_ns);

/* Gives the calling thread its record. NULL, having counted it, if there is no room. */
struct thread *wtimep_region_start_thread(region_reminder *remind);

/* `thread` is the calling thread's record. The first returns a mark. */
size_t wtimep_region_open(const char *name, struct thread *thread);
int wtimep_region_count_call(struct thread *thread, const char *name, int64_t entry_ns,
                             int64_t exit_ns, bool is_failed_poll);

wtime_span wtimep_region_overhead(void);
void wtimep_profile_note_use(void);

/* For the preloaded library, after an MPI call: adds it to the tree under the calling thread's
 * innermost open region, and to the trace. `name` lasts for ever, and is known by its address. No
 * hook sees it. Failed polls that follow each other closely are one event of the trace, under the
 * first one's name. Returns the thread's number, as wtime_trace_event has it. */
WTIME_API int wtimep_region_add_call(const char *name, int64_t entry_ns, int64_t exit_ns,
                                     bool is_failed_poll);

/* Has `call` called once: when the process's first region begins or tracing is turned on, or at
 * once if that has happened. It must not take a lock of ours, since one may be held. */
WTIME_API void wtimep_profile_on_first_use(void (*call)(void));

#endif
