/* MPI_Wtime and MPI_Wtick for unmodified programs. Both are `double f(void)` in every ABI. */
#include "private_config.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wtime/info.h>

#include "base/filename.h"
#include "base/settings.h"
#include "timer_names.h"
#include "timers.h"

typedef double time_source(void);

static double first_read(void);

/* MPI_Wtime is one jump through `entry`, which the first call points at `chosen`. */
static time_source *_Atomic entry = first_read;
static time_source *_Atomic chosen;
static atomic_bool was_read;

/* These are set once, by set_up(). */
static int64_t start_ns;
static bool counts_from_start;

/* Only the libraries that keep a global clock define it. */
__attribute__((weak, visibility("hidden"))) double wtimep_seconds_before_sync(void);

double wtimep_timers_read(void)
{
    return atomic_load_explicit(&entry, memory_order_acquire)();
}

static double seconds_from_start(void)
{
    return wtime_instant_to_s((wtime_instant){wtime_now().ns - start_ns});
}

/* A copy of the drop-in may be found before the library of wtime-run --global, and then defers. */
static time_source *first_source(void)
{
    if (wtimep_seconds_before_sync)
        return wtimep_seconds_before_sync;

    time_source *const global = (time_source *)dlsym(RTLD_DEFAULT, "wtimep_global_seconds");

    if (global)
        return global;
    dlerror(); /* or the program would find ours */
    return counts_from_start ? seconds_from_start : wtime_seconds;
}

static void choose_origin(void)
{
    const char *origin = getenv("WTIME_ORIGIN");

    start_ns = wtime_now_reference().ns;
    counts_from_start = wtimep_setting_is(origin, "start");
    if (!counts_from_start && !wtimep_setting_is(origin, "default") &&
        !wtimep_setting_is(origin, "") && wtimep_launcher_rank() == 0)
        fputs("wtime: WTIME_ORIGIN was ignored: it takes 'start' or 'default'\n", stderr);
    atomic_store(&chosen, first_source());
}

/* Another library's constructor, or its threads, may read the time before this one has run. */
__attribute__((constructor)) static void set_up(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_origin);
}

static double read_tick(void)
{
    return wtime_resolution();
}

static double first_read(void)
{
    time_source *expected = first_read;

    set_up();
    /* In this order, a source that is being set is either seen here or overwrites ours. */
    atomic_store(&was_read, true);
    atomic_compare_exchange_strong(&entry, &expected, atomic_load(&chosen));
    return wtimep_timers_read();
}

void wtimep_timers_set_source(double (*source)(void))
{
    atomic_store(&chosen, source);
    if (atomic_load(&was_read))
        atomic_store(&entry, source);
}

WTIME_API __attribute__((alias("wtimep_timers_read"))) double WTIME_NAMES,
    wtime_preload_seconds(void);
WTIME_API __attribute__((alias("read_tick"))) double WTICK_NAMES, wtime_preload_resolution(void);

int64_t wtimep_timers_start_ns(void)
{
    set_up();
    return start_ns;
}

bool wtimep_timers_count_from_start(void)
{
    return counts_from_start;
}

bool wtimep_timers_were_read(void)
{
    return atomic_load(&was_read);
}

bool wtimep_is_verbose(void)
{
    return !wtimep_setting_off(getenv("WTIME_VERBOSE"));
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
