/* Opening and closing regions. The public ends are in region.c itself. The public begins are in
 * report/begin.c, because the first of them has to read the settings for reports. */
#ifndef WTIME_REGION_INCLUDED
#define WTIME_REGION_INCLUDED

#include <stddef.h>
#include <wtime.h>

struct thread;

/* Gives the calling thread its record. NULL, having counted it, if there is no room. */
struct thread *wtimep_region_start_thread(void);

/* `thread` is the calling thread's record. The first returns a mark, and the second a stamp. */
size_t wtimep_region_open(const char *name, struct thread *thread);
int64_t wtimep_region_open_wrapped(const char *name, struct thread *thread);

wtime_span wtimep_region_overhead(void);

/* For the preloaded libraries: the region of a call that they wrap. `name` lasts for ever, and is
 * known by its address, which must be the same at both ends. Each returns the stamp that it took,
 * by an unordered read; a thread's stamps never decrease. No hook sees these regions. */
WTIME_API int64_t wtimep_wrapped_begin(const char *name);
WTIME_API int64_t wtimep_wrapped_end(const char *name);

#endif
