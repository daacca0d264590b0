/* What the profile offers besides <wtime/profile.h>. */
#ifndef WTIME_REGION_INCLUDED
#define WTIME_REGION_INCLUDED

#include <stdbool.h>
#include <wtime.h>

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
