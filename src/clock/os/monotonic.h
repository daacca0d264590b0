/* The POSIX monotonic clock. NTP slews it but never steps it. */
#define OS_NAME "CLOCK_MONOTONIC"
#define OS_CLOCK_ID CLOCK_MONOTONIC
#define OS_IS_SLEWED true

#include "posix_clock.h"
