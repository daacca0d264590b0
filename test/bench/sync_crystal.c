/* Linked into a program, this replaces CLOCK_MONOTONIC_RAW where CRYSTAL is set in the environment.
 * That clock is then 1000 s ahead and 50 ppm fast. Its rate swings by 0.2 ppm with a period of 40
 * s, and after 20 s it rises by 1 ppm for good, as when a fan changes speed. */
#include "private_config.h"

#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "sync_crystal.h"

#define GIGA INT64_C(1000000000)

static int (*real_clock_gettime)(clockid_t, struct timespec *);
static bool wanders;
static int64_t began_ns;

static int64_t real_ns(clockid_t id)
{
    struct timespec time;

    real_clock_gettime(id, &time);
    return time.tv_sec * GIGA + time.tv_nsec;
}

int64_t crystal_truth_ns(void)
{
    return real_ns(CLOCK_MONOTONIC_RAW);
}

static int64_t gained_ns(double age_s)
{
    const double radians_per_s = 2 * M_PI / 40;
    const double swing_us = 0.2 * (1 - cos(radians_per_s * age_s)) / radians_per_s;

    return 1000 * GIGA + llround(1e3 * (50 * age_s + swing_us + fmax(0, age_s - 20)));
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t id, struct timespec *time)
{
    if (!real_clock_gettime) {
        *(void **)&real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
        wanders = getenv("CRYSTAL") != NULL;
        began_ns = crystal_truth_ns();
    }
    if (id != CLOCK_MONOTONIC_RAW)
        return real_clock_gettime(id, time);

    /* Every rank does the arithmetic, so that its delay does not pass for an offset. */
    int64_t ns = crystal_truth_ns();

    ns += wanders * gained_ns((double)(ns - began_ns) / 1e9);
    *time = (struct timespec){ns / GIGA, ns % GIGA};
    return 0;
}
