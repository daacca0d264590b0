/* Preloaded, this spoils the C library's clocks in the way that BAD_CLOCK names:
 *   wall    the wall clock is set back an hour once BAD_CLOCK_AT clock calls have been made
 *   stuck   the monotonic clocks stand still
 *   jitter  they step back by 50 ms now and then
 *   restore they lose 1000 s of uptime once BAD_CLOCK_AT calls have been made
 *   fast    CLOCK_MONOTONIC_RAW runs 7% fast
 *   slow    CLOCK_MONOTONIC_RAW costs eight times as much as the others
 *   coarse  they start to step by 4 ms once BAD_CLOCK_AT calls have been made */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static atomic_long calls;

static int is(const char *fault)
{
    const char *asked = getenv("BAD_CLOCK"), *at = getenv("BAD_CLOCK_AT");

    return asked && strcmp(asked, fault) == 0 && (!at || calls > strtol(at, NULL, 10));
}

static long long ns_of(const struct timespec *time)
{
    return time->tv_sec * 1000000000LL + time->tv_nsec;
}

static void move(struct timespec *time, long long by_ns)
{
    const long long ns = ns_of(time) + by_ns;

    *time = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, now);

    calls++;
    for (int i = 1; is("slow") && clock == CLOCK_MONOTONIC_RAW && i < 8; i++)
        syscall(SYS_clock_gettime, clock, now);
    if (clock != CLOCK_REALTIME && !is("restore"))
        now->tv_sec += 1000;
    if (clock == CLOCK_REALTIME)
        now->tv_sec -= is("wall") ? 3600 : 0;
    else if (is("stuck"))
        *now = (struct timespec){5, 0};
    else if (is("jitter"))
        move(now, calls % 1000 == 0 ? -50000000 : 0);
    else if (is("fast") && clock == CLOCK_MONOTONIC_RAW)
        move(now, ns_of(now) / 14);
    else if (is("coarse"))
        now->tv_nsec -= now->tv_nsec % 4000000;
    return result;
}

int gettimeofday(struct timeval *restrict wall, void *restrict zone)
{
    struct timespec now;
    const int result = clock_gettime(CLOCK_REALTIME, &now);

    (void)zone;
    *wall = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return result;
}
