/* MPI_Wtime and MPI_Wtick for unmodified programs. Both are `double f(void)` in every ABI. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wtime/info.h>

#include "timer_names.h"
#include "timers.h"

static double first_read(void);

/* MPI_Wtime is one jump through `entry`, which the first call points at `chosen`. */
static double (*_Atomic entry)(void) = first_read;
static double (*_Atomic chosen)(void) = wtime_seconds;
static atomic_bool was_read;

static double read_time(void)
{
    return atomic_load_explicit(&entry, memory_order_acquire)();
}

static double read_tick(void)
{
    return wtime_resolution();
}

static double first_read(void)
{
    double (*expected)(void) = first_read;

    /* In this order, a source that is being set is either seen here or overwrites ours. */
    atomic_store(&was_read, true);
    atomic_compare_exchange_strong(&entry, &expected, atomic_load(&chosen));
    return read_time();
}

void wtimep_timers_set_source(double (*source)(void))
{
    atomic_store(&chosen, source);
    if (atomic_load(&was_read))
        atomic_store(&entry, source);
}

WTIME_API __attribute__((alias("read_time"))) double WTIME_NAMES, wtime_preload_seconds(void);
WTIME_API __attribute__((alias("read_tick"))) double WTICK_NAMES, wtime_preload_resolution(void);

bool wtimep_timers_were_read(void)
{
    return atomic_load(&was_read);
}

bool wtimep_is_verbose(void)
{
    const char *verbose = getenv("WTIME_VERBOSE");

    return verbose && *verbose && strcmp(verbose, "0") != 0;
}

void wtimep_timers_report_use(void)
{
    wtime_clock_info info;

    if (!wtimep_timers_were_read()) {
        fprintf(stderr, "wtime: process %ld: loaded, but no MPI_Wtime call came here\n",
                (long)getpid());
        return;
    }
    wtime_info(&info, sizeof info);
    fprintf(stderr, "wtime: process %ld: MPI_Wtime ran on %s (%s)%s\n", (long)getpid(), info.source,
            info.reason,
            info.setting_ignored ? "; WTIME_TIMER was ignored: it takes 'os' or 'auto'" : "");
}
