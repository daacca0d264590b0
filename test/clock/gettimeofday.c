/* The gettimeofday port, on a wall clock that the test sets. */
#include "private_config.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "random.h"
#include "suite.h"

#define MS INT64_C(1000000)
#define HOUR (3600000 * MS)

static int64_t now_ns = 5 * HOUR, wall_ahead_ns = 500000 * HOUR;
static bool wall_fails, times_fails;
static int calls_until_event;
static void (*event)(void);

static void call(void)
{
    now_ns += 100;
    if (--calls_until_event == 0)
        event();
}

static int fake_gettimeofday(struct timeval *wall, void *zone)
{
    (void)zone;
    call();
    wall->tv_sec = (time_t)((now_ns + wall_ahead_ns) / 1000000000);
    wall->tv_usec = (now_ns + wall_ahead_ns) % 1000000000 / 1000;
    call();
    errno = EPERM;
    return -wall_fails;
}

static clock_t fake_times(struct tms *unused)
{
    (void)unused;
    call();
    return times_fails ? -1 : (clock_t)(now_ns / (1000000000 / sysconf(_SC_CLK_TCK)));
}

#undef gettimeofday
#define gettimeofday fake_gettimeofday
#define times fake_times
#include "clock/os/gettimeofday.h"

static int64_t highest_ns;

static int64_t read_in_order(void)
{
    const int64_t at_least_ns = highest_ns;
    int64_t ns = 0;

    if (!os_read(&ns) || ns < at_least_ns)
        ck_abort_msg("a read failed or went back");
    highest_ns = max_ns(highest_ns, ns);
    return ns;
}

static void set_back_an_hour(void)
{
    wall_ahead_ns -= HOUR;
}

/* To within one tick of times(). */
static void assert_elapsed(int64_t start_ns, int64_t expected_ns)
{
    ck_assert_int_le(llabs(read_in_order() - start_ns - expected_ns), 10 * MS + 5000);
}

START_TEST(hour_back_inside_a_tenth_of_a_second_gives_a_tenth)
{
    const int64_t start_ns = read_in_order();

    now_ns += 100 * MS;
    set_back_an_hour();
    assert_elapsed(start_ns, 100 * MS);
}
END_TEST

START_TEST(hour_back_at_any_point_of_the_first_call_gives_a_tenth)
{
    event = set_back_an_hour;
    calls_until_event = _i;

    const int64_t start_ns = read_in_order();

    now_ns += 100 * MS;
    assert_elapsed(start_ns, 100 * MS);
}
END_TEST

START_TEST(hour_back_inside_two_hours_gives_two)
{
    const int64_t start_ns = read_in_order();

    now_ns += 2 * HOUR;
    set_back_an_hour();
    assert_elapsed(start_ns, 2 * HOUR);
}
END_TEST

START_TEST(time_runs_on_after_a_step_even_without_times)
{
    times_fails = _i;
    read_in_order();
    set_back_an_hour();

    const int64_t start_ns = read_in_order();

    now_ns += MS;
    ck_assert_int_le(llabs(read_in_order() - start_ns - MS), 3000);
}
END_TEST

static void handler_reads_later(void)
{
    now_ns += 3 * MS;
    read_in_order();
}

START_TEST(interrupted_read_is_not_taken_for_a_step)
{
    uint64_t seed = 1;

    event = handler_reads_later;
    for (int i = 0; i < 10000; i++) {
        calls_until_event = (int)random_between(&seed, 1, 7);
        now_ns += random_between(&seed, 0, 2 * MS);
        read_in_order();
    }
    ck_assert_int_eq(wall_offset_ns, 0);
}
END_TEST

START_TEST(step_met_by_two_callers_is_absorbed_once)
{
    const int64_t start_ns = read_in_order();

    now_ns += 97 * MS;
    set_back_an_hour();
    event = handler_reads_later;
    calls_until_event = _i;
    read_in_order();
    assert_elapsed(start_ns, 100 * MS);
}
END_TEST

START_TEST(failure_is_reported_and_errno_kept)
{
    int64_t ns;

    wall_fails = true;
    errno = EDOM;

    const bool ok = os_read(&ns);

    ck_assert(errno == EDOM && !ok);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, hour_back_inside_a_tenth_of_a_second_gives_a_tenth);
    tcase_add_loop_test(tests, hour_back_at_any_point_of_the_first_call_gives_a_tenth, 1, 7);
    tcase_add_test(tests, hour_back_inside_two_hours_gives_two);
    tcase_add_loop_test(tests, time_runs_on_after_a_step_even_without_times, 0, 2);
    tcase_add_test(tests, interrupted_read_is_not_taken_for_a_step);
    tcase_add_loop_test(tests, step_met_by_two_callers_is_absorbed_once, 1, 6);
    tcase_add_test(tests, failure_is_reported_and_errno_kept);
}
