/* Linked into a program, this gives it another crystal if CRYSTAL is set in the environment. Its
 * clocks then run 50 ppm fast, and the monotonic ones are 1000 s ahead. The rate swings by 0.2 ppm
 * every 40 s. After 20 s it rises by 1 ppm for good, as when a fan changes speed.
 *
 * With FORKED_CRYSTALS set, it is the children of fork() that get other crystals. The nth child's
 * deviates n times as much. timespec_get() is left alone, and serves as the truth there. */
#include "private_config.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "sync_crystal.h"

#define GIGA INT64_C(1000000000)

static int (*real_clock_gettime)(clockid_t, struct timespec *);
static int wanders, forks; /* `wanders` is the multiple of the deviation that this process has */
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

    return llround(1e3 * (50 * age_s + swing_us + fmax(0, age_s - 20)));
}

static bool follows_crystal(clockid_t id)
{
    return id == CLOCK_MONOTONIC_RAW || id == CLOCK_MONOTONIC || id == CLOCK_REALTIME;
}

__attribute__((noinline)) static int read_crystal(clockid_t id, struct timespec *time)
{
    if (!real_clock_gettime) {
        *(void **)&real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
        wanders = getenv("CRYSTAL") != NULL;
        began_ns = crystal_truth_ns();
    }
    if (!follows_crystal(id))
        return real_clock_gettime(id, time);

    /* Every rank does the arithmetic, so that its delay does not pass for an offset. */
    int64_t ns = real_ns(id);
    const int64_t age_ns = (id == CLOCK_MONOTONIC_RAW ? ns : crystal_truth_ns()) - began_ns;

    ns += wanders * (gained_ns((double)age_ns / 1e9) + (id == CLOCK_REALTIME ? 0 : 1000 * GIGA));
    *time = (struct timespec){ns / GIGA, ns % GIGA};
    return 0;
}

/* The coarse clock is read in every collective call, so the way to it is kept to one jump. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t id, struct timespec *time)
{
    return (real_clock_gettime && !follows_crystal(id) ? real_clock_gettime : read_crystal)(id,
                                                                                            time);
}

static void count_fork(void)
{
    forks++;
}

static void change_crystal(void)
{
    wanders = forks;
}

__attribute__((constructor)) static void follow_forks(void)
{
    read_crystal(CLOCK_MONOTONIC_RAW, &(struct timespec){0, 0});
    if (getenv("FORKED_CRYSTALS"))
        pthread_atfork(count_fork, NULL, change_crystal);
}

void *mpis_own(const char *name)
{
    Dl_info library;

    if (!dladdr(dlsym(RTLD_NEXT, "PMPI_Get_version"), &library))
        abort();
    return dlsym(dlopen(library.dli_fname, RTLD_LAZY), name);
}
