/* The drop-in's MPI_Wtime and MPI_Wtick. Each library that links timers.c has its own state. */
#ifndef WTIME_TIMERS_INCLUDED
#define WTIME_TIMERS_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime.h>

/* From now on MPI_Wtime returns `source()`. A thread that
 * enters the new source sees all that was written before this call. One caller at a time. */
void wtimep_timers_set_source(double (*source)(void));

/* MPI_Wtime itself, whichever library the program finds first under that name. */
double wtimep_timers_read(void);

/* The local time at which the process was loaded, and whether WTIME_ORIGIN asks to count from it.
 */
int64_t wtimep_timers_start_ns(void);
bool wtimep_timers_count_from_start(void);

/* Whether MPI_Wtime has been called, under any of its names. */
bool wtimep_timers_were_read(void);

/* Whether WTIME_VERBOSE is set, as it is by `wtime-run --verbose`. */
bool wtimep_is_verbose(void);

/* Says on standard error whether MPI_Wtime was called, and on which clock it ran. */
void wtimep_timers_report_use(void);

/* libwtime-global defines this. It answers MPI_Wtime even if libwtime-preload is linked in. */
WTIME_API __attribute__((weak)) void wtimep_global_is_loaded(void);

#endif
