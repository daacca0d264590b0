/* The clock that counters follow: NTP leaves its rate alone, so one rate fits for long. */
#include <time.h>

#ifdef CLOCK_MONOTONIC_RAW
#define OS_NAME "CLOCK_MONOTONIC_RAW"
#define OS_CLOCK_ID CLOCK_MONOTONIC_RAW
#include "posix_clock.h"
#else
#include "monotonic.h"
#endif
