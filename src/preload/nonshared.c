/* The part of the drop-in that is linked into the program itself.
 *
 * A shared library alone can be lost in two ways. With --as-needed, the linker leaves it out when
 * only other shared libraries call MPI_Wtime. And if the MPI library is named first, the dynamic
 * linker finds that library's MPI_Wtime first. So these definitions go into the program, which is
 * searched before every library, and their calls make libwtime-preload needed. They go to
 * wtime-run's library instead when that is preloaded. */
#include "private_config.h"

#include "timer_names.h"

/* The link flags ask for this symbol with -u, which brings this file out of its archive. It is
 * hidden so that a shared library which was linked in the same way cannot stand in for it. */
__attribute__((visibility("hidden"), used)) const char wtime_preload_anchor = 0;

static double forward_time(void)
{
    return wtime_preload_seconds();
}

static double forward_tick(void)
{
    return wtime_preload_resolution();
}

/* These are weak because a static link also has the definitions of timers.c. */
WTIME_API __attribute__((weak, alias("forward_time"))) double WTIME_NAMES;
WTIME_API __attribute__((weak, alias("forward_tick"))) double WTICK_NAMES;
