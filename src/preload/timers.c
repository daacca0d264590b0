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
#include "clock/clock.h"
#include "clock/promise.h"
#include "timer_names.h"
#include "timers.h"

typedef double time_source(void);

static double first_read(void);

/* MPI_Wtime is one jump through `entry`, which the first call points at `source`. */
static time_source *_Atomic entry = first_read;

/* These are set once, by set_up(). */
static time_source *source;
static int64_t start_ns;
static bool counts_from_boot;

/* Only the library that keeps a global clock defines it. */
__attribute__((weak, visibility("hidden"))) double wtimep_origin_seconds(void);

double wtimep_timers_read(void)
{
    return atomic_load_explicit(&entry, memory_order_acquire)();
}

static double seconds_from_start(void)
{
    return wtime_instant_to_s((wtime_instant){wtime_now().ns - start_ns});
}

static time_source *choose_source(void)
{
    if (wtimep_origin_seconds)
        return wtimep_origin_seconds;

    /* If the drop-in was loaded ahead of the library of wtime-run --global, it passes calls on. */
    time_source *const global = (time_source *)dlsym(RTLD_DEFAULT, "wtimep_global_seconds");

    if (global)
        return global;
    dlerror(); /* clears our error, which the program's next dlerror() would return */
    return counts_from_boot ? wtime_seconds : seconds_from_start;
}

static void choose_origin(void)
{
    start_ns = wtime_now_reference().ns - MAX_CLOCK_ERROR_NS; /* so that no reading is negative */
    wtimep_setting_origin(getenv("WTIME_ORIGIN"), &counts_from_boot);
    source = choose_source();
}

/* Another library's constructor, or its threads, may read the time before this one has run. */
__attribute__((constructor)) static void set_up(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_origin);
}

static void say_ignored(const char *variable, const char *forms)
{
    fprintf(stderr, "wtime: %s=%s was ignored: it takes %s\n", variable, getenv(variable), forms);
}

void wtimep_timers_check_settings(void)
{
    static atomic_flag has_checked = ATOMIC_FLAG_INIT;
    const char *verbose = getenv("WTIME_VERBOSE");
    bool is_boot;

    if (atomic_flag_test_and_set(&has_checked) || wtimep_launcher_rank() != 0)
        return;
    if (!wtimep_setting_origin(getenv("WTIME_ORIGIN"), &is_boot))
        say_ignored("WTIME_ORIGIN", ORIGIN_FORMS);
    if (wtimep_setting() == SETTING_UNKNOWN)
        say_ignored("WTIME_TIMER", "'os' or 'auto'");
    if (!wtimep_setting_on(verbose) && !wtimep_setting_off(verbose))
        say_ignored("WTIME_VERBOSE", "'on' or 'off'");
}

static double read_tick(void)
{
    return wtime_resolution();
}

static double first_read(void)
{
    set_up();
    atomic_store(&entry, source);
    wtimep_timers_check_settings();
    return source();
}

WTIME_API __attribute__((alias("wtimep_timers_read"))) double WTIME_NAMES,
    wtime_preload_seconds(void);
WTIME_API __attribute__((alias("read_tick"))) double WTICK_NAMES, wtime_preload_resolution(void);

int64_t wtimep_timers_start_ns(void)
{
    set_up();
    return start_ns;
}

bool wtimep_timers_count_from_boot(void)
{
    set_up();
    return counts_from_boot;
}

bool wtimep_is_verbose(void)
{
    return wtimep_setting_on(getenv("WTIME_VERBOSE"));
}

void wtimep_timers_report_use(void)
{
    wtime_clock_info info;

    if (atomic_load(&entry) == first_read) {
        fprintf(stderr, "wtime: process %ld: loaded, but no MPI_Wtime call came here\n",
                (long)getpid());
        return;
    }
    wtime_info(&info, sizeof info);
    fprintf(stderr, "wtime: process %ld: MPI_Wtime ran on %s (%s)\n", (long)getpid(), info.source,
            info.reason);
}
