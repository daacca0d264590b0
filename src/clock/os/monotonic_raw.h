/* The clock that counters follow: NTP leaves its rate alone, so one rate fits for long. Where it
 * is missing or slow, CLOCK_MONOTONIC takes its place. */
#include <time.h>

#ifdef CLOCK_MONOTONIC_RAW
#include "raw_choice.h"

#define OS_CLOCK_ID ((clockid_t)wtimep_raw_clock_id())
#define OS_IS_SLEWED (OS_CLOCK_ID == CLOCK_MONOTONIC)
#define OS_NAME (OS_IS_SLEWED ? "CLOCK_MONOTONIC" : "CLOCK_MONOTONIC_RAW")
#include "posix_clock.h"
#else
#include "monotonic.h"
#endif
