#ifndef WTIME_RAW_CHOICE_INCLUDED
#define WTIME_RAW_CHOICE_INCLUDED

/* CLOCK_MONOTONIC_RAW, or CLOCK_MONOTONIC where the raw clock is slow to read or off rate. The
 * first call measures both, and the answer never changes. Keeps errno. */
int wtimep_raw_clock_id(void);

#endif
