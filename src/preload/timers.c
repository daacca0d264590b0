/* MPI_Wtime and MPI_Wtick for unmodified programs. Both are `double f(void)` in every ABI. */
#include "private_config.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <wtime/info.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "clock/promise.h"
#include "timer_names.h"
#include "timers.h"

/* The argument is for wtimep_seconds_since(). The sources of origin.c have their own origin. */
typedef double time_source(int64_t origin_ns);

static double first_read(void);

/* MPI_Wtime is one jump through `entry`, which the first call points at `source`. */
static time_source *_Atomic entry;

static atomic_bool has_checked_settings;

/* These are set once, by set_up(). */
static time_source *source;
static int64_t start_ns, origin_ns;
static bool counts_from_boot;

/* Only the library that keeps a global clock defines it. */
__attribute__((weak, visibility("hidden"))) time_source wtimep_origin_seconds;

double wtimep_timers_read(void)
{
    time_source *const read = atomic_load_explicit(&entry, memory_order_acquire);

    return read ? read(origin_ns) : first_read();
}

static void choose_source(void)
{
    /* The start is set back by the clock's error, so that no reading is negative. */
    start_ns = wtime_now_reference().ns - MAX_CLOCK_ERROR_NS;
    wtimep_setting_origin(getenv("WTIME_ORIGIN"), &counts_from_boot);
    origin_ns = counts_from_boot ? 0 : start_ns;

    /* If the drop-in was loaded ahead of the library of wtime-run --global, it passes calls on. */
    source = wtimep_origin_seconds ? wtimep_origin_seconds
                                   : (time_source *)dlsym(RTLD_DEFAULT, "wtimep_global_seconds");
    if (!source) {
        dlerror(); /* clears our error, which the program's next dlerror() would return */
        source = wtimep_seconds_since;
    }
}

/* Another library's constructor, or its threads, may read the time before this one has run. */
__attribute__((constructor)) static void set_up(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_source);
}

static void say_ignored(const char *variable, const char *forms)
{
    wtimep_warn("%s=%s was ignored: it takes %s", variable, getenv(variable), forms);
}

void wtimep_timers_check_settings(void)
{
    const char *verbose = getenv("WTIME_VERBOSE");
    bool is_boot;

    if (atomic_exchange(&has_checked_settings, true) || wtimep_launcher_rank() != 0)
        return;
    if (!wtimep_setting_origin(getenv("WTIME_ORIGIN"), &is_boot))
        say_ignored("WTIME_ORIGIN", ORIGIN_FORMS);
    if (wtimep_setting() == SETTING_UNKNOWN)
        say_ignored("WTIME_TIMER", "'os' or 'auto'");
    if (!wtimep_setting_on(verbose) && !wtimep_setting_off(verbose))
        say_ignored("WTIME_VERBOSE", "'on' or 'off'");
}

bool wtimep_timers_are_used(void)
{
    return has_checked_settings;
}

static double read_tick(void)
{
    return wtime_resolution();
}

__attribute__((noinline)) static double first_read(void)
{
    set_up();
    atomic_store(&entry, source);
    wtimep_timers_check_settings();
    return source(origin_ns);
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

    if (!atomic_load(&entry)) {
        wtimep_warn("process %ld: loaded, but no MPI_Wtime call came here", (long)getpid());
        return;
    }
    wtime_info(&info, sizeof info);
    wtimep_warn("process %ld: MPI_Wtime ran on %s (%s)", (long)getpid(), info.source, info.reason);
}
