/* The drop-in's timers. Each library that links timers.c has its own state. */
#ifndef WTIME_TIMERS_INCLUDED
#define WTIME_TIMERS_INCLUDED

#include <stdbool.h>
#include <stdint.h>
#include <wtime.h>

/* MPI_Wtime itself, whichever library the program finds first under that name. */
double wtimep_timers_read(void);

/* What wtime_now() read when the process was loaded. */
int64_t wtimep_timers_start_ns(void);

/* Whether WTIME_ORIGIN asks for the OS clock's origin, in place of that start. */
bool wtimep_timers_count_from_boot(void);

/* On rank 0, names the variables whose values cannot be read, once. It is left to the first use of
 * the clock, so that the other programs of a wrapper script do not repeat it. */
void wtimep_timers_check_settings(void);

/* Whether that has happened. */
bool wtimep_timers_are_used(void);

/* Whether WTIME_VERBOSE is set, as it is by `wtime-run --verbose`. */
bool wtimep_is_verbose(void);

/* Says on standard error which timers were called, and on which clock they ran. */
void wtimep_timers_report_use(void);

/* Only libwtime-global defines this, in origin.c. Where that library is loaded, it answers
 * MPI_Wtime, even if libwtime-preload comes first. It has to call wtimep_timers_note_use(). */
WTIME_API __attribute__((weak)) double wtimep_global_seconds(void);
void wtimep_timers_note_use(void);

#endif
