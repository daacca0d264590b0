/* What every timer kind promises, on every target. Usage: contract [SOURCE REASON [UPTIME_S]]
 * The arguments say which source must answer, words of the reason, and the least uptime. */
#include "private_config.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <wtime/info.h>

#include "expect.h"

enum { READS = 200000, THREADS = 3, PROMISED_NS = 1000 };

static const char *wanted_source, *wanted_reason;
static double least_uptime_s;
static wtime_instant before_main;

__attribute__((constructor)) static void read_before_main(void)
{
    before_main = wtime_now();
}

static wtime_clock_info described(void)
{
    wtime_clock_info info;

    wtime_info(&info, sizeof info);
    return info;
}

static int64_t monotonic_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A lease needs three readings of the OS clock within 1.4 us, with two of the counter between them,
 * and an emulator on a slow machine may not manage that. This asks the system, not the library. */
static bool os_clock_is_slow(void)
{
    enum { TRIES = 10000, QUICK_NS = 1000 };
    int quick = 0;

    for (int i = 0; i < TRIES; i++) {
        const int64_t from_ns = monotonic_ns();

        monotonic_ns();
        quick += monotonic_ns() - from_ns <= QUICK_NS;
    }
    return quick < TRIES / 2;
}

/* A counter is named as the source only while a lease on it is running. */
static void the_expected_source_answers(void)
{
    const wtime_clock_info info = described();

    printf("# kind %s, source %s: %s\n", info.kind, info.source, info.reason);
    EXPECT(strcmp(info.kind, WTIME_TIMER_KIND) == 0);
    EXPECT(!info.os_clock_failed);
    EXPECT(info.counter_in_use == (strcmp(info.source, info.reference) != 0));
    if (wanted_source && strstr(wanted_reason, "trusted here") && os_clock_is_slow()) {
        expect_skip("the OS clock is too slow here for a lease");
    } else if (wanted_source) {
        EXPECT(strcmp(info.source, wanted_source) == 0);
        EXPECT(strstr(info.reason, wanted_reason));
    }
}

static void time_counts_from_the_origin_even_before_main(void)
{
    EXPECT(before_main.ns > 0);
    EXPECT(wtime_instant_to_s(before_main) >= least_uptime_s);
    EXPECT(wtime_now().ns >= before_main.ns);
}

static void time_since_the_start_is_the_clock_less_one_instant(void)
{
    const wtime_instant before = wtime_now();
    const wtime_span first = wtime_since_start();
    const wtime_instant between = wtime_now();
    const wtime_span second = wtime_since_start();
    const wtime_instant after = wtime_now();
    const int64_t rounding_ns = ATOMIC_LLONG_LOCK_FREE == 2 ? 0 : 1 << 30;

    EXPECT(first.ns >= 0 && first.ns <= wtime_diff(before, between).ns + rounding_ns);
    EXPECT(second.ns >= first.ns && second.ns - first.ns <= wtime_diff(before, after).ns);
    while (wtime_diff(after, wtime_now()).ns < 1000000)
        continue;
    EXPECT(wtime_since_start().ns - second.ns >= 1000000);
}

/* Whoever holds the baton compares a fresh reading with the last holder's. */
static atomic_int baton;
static wtime_instant handed;
static long handovers, steps_back;

static void *read_with_baton(void *unused)
{
    int64_t own_ns = 0;

    for (int i = 0; i < READS; i++) {
        if (atomic_exchange_explicit(&baton, 1, memory_order_acquire)) {
            wtime_now();
            continue;
        }

        const wtime_instant now = wtime_now();

        steps_back += now.ns < handed.ns;
        handovers += handed.ns != own_ns;
        handed = now;
        own_ns = now.ns;
        atomic_store_explicit(&baton, 0, memory_order_release);
    }
    return unused;
}

static void no_thread_reads_less_than_another_has(void)
{
    pthread_t threads[THREADS];
    int started = 0;

    while (started < THREADS && pthread_create(&threads[started], NULL, read_with_baton, NULL) == 0)
        started++;
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    printf("# %ld steps back in %ld hand-overs\n", steps_back, handovers);
    EXPECT(started == THREADS);
    EXPECT(steps_back == 0);
}

static void every_read_is_near_the_os_clock(void)
{
    const int64_t limit_ns = PROMISED_NS + wtime_span_from_s(wtick()).ns;

    for (int i = 0; i < READS; i++) {
        const wtime_instant from = wtime_now_reference();
        const wtime_instant now = i % 2 ? wtime_now() : wtime_now_unordered();
        const wtime_instant to = wtime_now_reference();

        EXPECT(from.ns - limit_ns <= now.ns && now.ns <= to.ns + limit_ns);
    }
}

static double calendar_s(void)
{
    struct timeval now;

    gettimeofday(&now, NULL);
    return (double)now.tv_sec + (double)now.tv_usec / 1e6;
}

static void pause_a_while(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
}

/* The calendar brackets both ends, so a delay only widens what is allowed. */
static bool keeps_pace_with_the_calendar(void)
{
    const double outer_from = calendar_s(), from = wtime(), inner_from = calendar_s();

    pause_a_while();

    const double inner_to = calendar_s(), to = wtime(), outer_to = calendar_s();

    return 0.99 * (inner_to - inner_from) <= to - from &&
           to - from <= 1.01 * (outer_to - outer_from);
}

static void a_second_is_a_second(void)
{
    bool kept_pace = false;

    /* Someone may set the calendar, but hardly three times. */
    for (int tries = 0; tries < 3 && !kept_pace; tries++)
        kept_pace = keeps_pace_with_the_calendar();
    EXPECT(kept_pace);
}

static void seconds_and_stamps_are_one_clock(void)
{
    for (int i = 0; i < READS / 10; i++) {
        /* Volatile, so that the x87 rounds all three alike. */
        const volatile double from = wtime_instant_to_s(wtime_now());
        const volatile double now = wtime_seconds();
        const volatile double to = wtime_instant_to_s(wtime_now());

        EXPECT(from <= now && now <= to);
    }
}

static void wtick_is_constant_and_no_finer_than_seen_or_claimed(void)
{
    const int64_t wtick_ns = wtime_span_from_s(wtick()).ns;
    const wtime_clock_info info = described();

    EXPECT(info.observed_resolution.ns > 1);
    EXPECT(wtick_ns >= info.observed_resolution.ns && wtick_ns >= info.claimed_resolution.ns);
    EXPECT(wtick_ns == wtime_span_from_s(wtick()).ns);
}

static void reads_keep_errno(void)
{
    errno = EDOM;
    for (int i = 0; i < READS / 10; i++) {
        wtime_now();
        wtime_now_paired();
    }
    EXPECT(errno == EDOM);
}

static void arithmetic_has_64_bits_and_saturates(void)
{
    const wtime_instant first = {INT64_MIN}, now = wtime_now();
    const wtime_span century = wtime_span_from_s(100 * 365 * 86400.0);

    EXPECT(century.ns == INT64_C(3153600000000000000));
    EXPECT(wtime_diff(now, wtime_instant_add(now, century)).ns == century.ns);
    EXPECT(wtime_diff(first, now).ns == INT64_MAX);
    EXPECT(wtime_span_scale(century, -3).ns == INT64_MIN);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        wanted_source = argv[1];
        wanted_reason = argv[2];
    }
    if (argc > 3)
        least_uptime_s = strtod(argv[3], NULL);
    RUN(time_counts_from_the_origin_even_before_main);
    RUN(time_since_the_start_is_the_clock_less_one_instant);
    RUN(no_thread_reads_less_than_another_has);
    RUN(every_read_is_near_the_os_clock);
    RUN(a_second_is_a_second);
    RUN(seconds_and_stamps_are_one_clock);
    RUN(wtick_is_constant_and_no_finer_than_seen_or_claimed);
    RUN(reads_keep_errno);
    RUN(arithmetic_has_64_bits_and_saturates);
    RUN(the_expected_source_answers);
    return expect_finish();
}
