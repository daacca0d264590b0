/* Makes a rank look as if it were on another node. Linked in or preloaded, it replaces the OS
 * clocks: SKEW_S shifts them by so many seconds, and SKEW_PPM makes them run fast. SKEW_STEP_S
 * makes them claim to be coarse, and SKEW_TICK_US makes them coarse without saying so.
 * SKEW_HIDES_LOAD makes a thread seem never to have waited for a CPU. */
#include "private_config.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "skew.h"

enum { GIGA = 1000000000, MEGA = 1000000 };

int64_t skew_shift_ns;
static int64_t ppm, tick_ns;
static bool hides_load;
static int (*real_clock_gettime)(clockid_t, struct timespec *);
static int (*real_getrusage)(int, struct rusage *);

static int64_t setting(const char *name)
{
    const char *text = getenv(name);

    return text ? strtoll(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void set_up(void)
{
    if (real_clock_gettime)
        return;
    skew_shift_ns = setting("SKEW_S") * GIGA;
    ppm = setting("SKEW_PPM");
    tick_ns = setting("SKEW_TICK_US") * 1000 + 1;
    hides_load = setting("SKEW_HIDES_LOAD");
    *(void **)&real_getrusage = dlsym(RTLD_NEXT, "getrusage");
    *(void **)&real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
}

static int64_t skewed(struct timespec time)
{
    const int64_t ns = (int64_t)time.tv_sec * GIGA + time.tv_nsec;

    return ns + ns / MEGA * ppm + ns % MEGA * ppm / MEGA + skew_shift_ns;
}

int64_t skew_undo(int64_t ns)
{
    ns -= skew_shift_ns;
    return ns / (MEGA + ppm) * MEGA + ns % (MEGA + ppm) * MEGA / (MEGA + ppm);
}

__attribute__((visibility("default"))) void skew_leap(void)
{
    skew_shift_ns += (setting("SKEW_S") ? 900 : 1000) * (int64_t)GIGA;
}

static bool is_monotonic(clockid_t id)
{
#ifdef CLOCK_MONOTONIC_COARSE
    if (id == CLOCK_MONOTONIC_COARSE)
        return true;
#endif
    return id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW;
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t id, struct timespec *time)
{
    set_up();

    const int result = real_clock_gettime(id, time);

    if (result == 0 && is_monotonic(id)) {
        const int64_t ns = skewed(*time) / tick_ns * tick_ns;

        *time = (struct timespec){ns / GIGA, ns % GIGA};
    }
    return result;
}

__attribute__((visibility("default"))) int clock_getres(clockid_t id, struct timespec *step)
{
    (void)id;
    if (step)
        *step = (struct timespec){setting("SKEW_STEP_S"), 1};
    return 0;
}

#ifdef RUSAGE_THREAD
__attribute__((visibility("default"))) int getrusage(int who, struct rusage *usage)
{
    struct timespec now;

    set_up();
    if (!hides_load || who != RUSAGE_THREAD)
        return real_getrusage(who, usage);
    real_clock_gettime(CLOCK_MONOTONIC, &now);
    *usage = (struct rusage){.ru_utime = {now.tv_sec, now.tv_nsec / 1000}};
    return 0;
}
#endif
