/* The timers of MPI and OpenMP, for unmodified programs. All are `double f(void)` in every ABI.
 *
 * They may be called from a signal handler, from malloc, or from a wrapper of a function that our
 * set-up calls, if that wrapper guards against its own recursion. So nothing here allocates, or
 * waits for a set-up that has already begun. */
#include "private_config.h"

#include <stdlib.h>
#include <unistd.h>
#include <wtime/info.h>

#include "base/launcher.h"
#include "base/settings.h"
#include "base/warn.h"
#include "clock/clock.h"
#include "clock/promise.h"
#include "clock/raise.h"
#include "clock/start.h"
#include "timer_names.h"
#include "timers.h"

/* When the process was loaded, and when the timers read 0, which is either then or at the boot. */
static _Alignas(8) _Atomic start_word start, origin;

/* Each is a copy of `origin` once that timer has been read, and 0 until then. MPI_Wtime has two, so
 * that its usual read takes one test. */
static _Alignas(8) _Atomic start_word local_mpi_origin, global_mpi_origin, openmp_origin;

static atomic_int has_checked_settings;

/* Another library's constructor, or its threads, may read the time before this one has run. */
__attribute__((constructor)) static void set_up(void)
{
    bool is_boot;

    if (atomic_load(&origin) != 0)
        return;
    /* The start is set back by the clock's error, so that no reading is negative. */
    set_start(&start, max64(0, wtime_now_reference().ns - MAX_CLOCK_ERROR_NS));
    wtimep_setting_origin(getenv("WTIME_ORIGIN"), &is_boot);
    set_start(&origin, is_boot ? 0 : start_to_ns(start));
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

__attribute__((noinline)) static double read_first(_Atomic start_word *timer_origin)
{
    set_up();
    atomic_store(timer_origin, origin);
    wtimep_timers_check_settings();
    return wtimep_seconds_since(start_to_ns(origin));
}

void wtimep_timers_note_use(void)
{
    if (UNLIKELY(global_mpi_origin == 0))
        read_first(&global_mpi_origin);
}

__attribute__((aligned(64))) double wtimep_timers_read(void)
{
    const start_word word = local_mpi_origin;

    if (LIKELY(word != 0))
        return wtimep_seconds_since(start_to_ns(word));
    return wtimep_global_seconds ? wtimep_global_seconds() : read_first(&local_mpi_origin);
}

/* OpenMP's time stays local under --global, since the sync in MPI_Init would show as a step. */
static double read_for_openmp(void)
{
    const start_word word = openmp_origin;

    return LIKELY(word != 0) ? wtimep_seconds_since(start_to_ns(word)) : read_first(&openmp_origin);
}

static double read_tick(void)
{
    return wtime_resolution();
}

WTIME_API __attribute__((alias("wtimep_timers_read"))) double WTIME_NAMES,
    wtime_preload_seconds(void);
WTIME_API __attribute__((alias("read_tick"))) double WTICK_NAMES, wtime_preload_resolution(void);

/* These are weak because a static link may need the runtime's file that also defines them. */
WTIME_API __attribute__((weak, alias("read_for_openmp"))) double OPENMP_WTIME_NAMES;
WTIME_API __attribute__((weak, alias("read_tick"))) double OPENMP_WTICK_NAMES;

int64_t wtimep_timers_start_ns(void)
{
    set_up();
    return start_to_ns(start);
}

bool wtimep_timers_count_from_boot(void)
{
    set_up();
    return start_to_ns(origin) == 0;
}

bool wtimep_is_verbose(void)
{
    return wtimep_setting_on(getenv("WTIME_VERBOSE"));
}

static void say_ran_on(const char *timer)
{
    wtime_clock_info info;

    wtime_info(&info, sizeof info);
    wtimep_warn("process %ld: %s ran on %s (%s)", (long)getpid(), timer, info.source, info.reason);
}

void wtimep_timers_report_use(void)
{
    if (local_mpi_origin || global_mpi_origin)
        say_ran_on("MPI_Wtime");
    else
        wtimep_warn("process %ld: loaded, but no MPI_Wtime call came here", (long)getpid());
    if (openmp_origin)
        say_ran_on("omp_get_wtime");
}
