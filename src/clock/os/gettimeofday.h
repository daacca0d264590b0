/* The wall clock, kept from going back.
 *
 * A backward step is added to an offset. The wall clock cannot tell how much time passed around
 * the step, so times(), which is coarse but never set, bridges the gap. A forward step looks like
 * time that passed, and is counted as such. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "clock/raise.h"

#define OS_NAME "gettimeofday"

/* times() is a system call, so it is consulted once in 2^20 ns at most. */
#define UPTIME_PERIOD_SHIFT 20

static _Alignas(8) _Atomic int64_t wall_offset_ns; /* the sum of the steps absorbed */
static _Alignas(8) _Atomic int64_t wall_latest_ns; /* the highest value returned */
static _Alignas(8) _Atomic int64_t wall_boot_ns;   /* our time when times() read 0 */

static inline bool read_wall(int64_t *ns)
{
    struct timeval now;

    if (gettimeofday(&now, NULL) != 0)
        return false;
    *ns = (int64_t)now.tv_sec * 1000000000 + (int64_t)now.tv_usec * 1000;
    return true;
}

/* Uses only 32 bits of times(), as some systems have no more. If that wraps just as the wall clock
 * steps back, the time around that one step is lost. */
static inline bool read_uptime(int64_t *ns)
{
    struct tms unused;
    const clock_t ticks = times(&unused);

    *ns = (int64_t)(uint32_t)ticks * (1000000000 / sysconf(_SC_CLK_TCK));
    return ticks != (clock_t)-1;
}

/* Reads the wall clock, checks it against times(), and adds any backward step to the offset. */
static inline bool read_wall_checked(int64_t latest_ns, int64_t offset_ns, int64_t *ns)
{
    const int64_t boot_ns = atomic_load(&wall_boot_ns);
    int64_t uptime_ns, wall_ns;
    const bool bridged = read_uptime(&uptime_ns) && boot_ns != 0;
    const int64_t expected_ns = bridged ? max64(boot_ns + uptime_ns, latest_ns) : latest_ns;
    /* A step that is shorter than the idle gap around it shows only against the uptime, which may
     * stall for a moment and drift by what NTP slews. */
    const int64_t uncertainty_ns = 1000000000 + (expected_ns - latest_ns) / 1000;

    if (!read_wall(&wall_ns))
        return false;
    *ns = wall_ns + offset_ns;
    if (*ns < max64(latest_ns, expected_ns - uncertainty_ns)) {
        /* If another thread has added the step to the offset already, this does nothing. */
        atomic_compare_exchange_strong(&wall_offset_ns, &offset_ns, expected_ns - wall_ns);
        *ns = expected_ns;
    } else if (read_uptime(&uptime_ns)) {
        atomic_store(&wall_boot_ns, *ns - uptime_ns);
    }
    return true;
}

static inline bool os_read(int64_t *ns)
{
    const int saved_errno = errno;
    /* Loaded before the wall clock is read, so only a step can put the reading below it. */
    const int64_t latest_ns = atomic_load(&wall_latest_ns);
    const int64_t offset_ns = atomic_load(&wall_offset_ns);
    bool ok = read_wall(ns);

    if (ok) {
        *ns += offset_ns;
        if (*ns < latest_ns || *ns >> UPTIME_PERIOD_SHIFT != latest_ns >> UPTIME_PERIOD_SHIFT)
            ok = read_wall_checked(latest_ns, offset_ns, ns);
    }
    if (ok)
        *ns = raise_to(&wall_latest_ns, *ns);
    errno = saved_errno;
    return ok;
}

static inline int64_t os_claimed_resolution_ns(void)
{
    return 1000;
}
