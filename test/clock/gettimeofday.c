/* The gettimeofday port, on a wall clock that the test sets. */
#include "private_config.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "expect.h"
#include "random.h"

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
/* Which of its cases a test that is run in a loop takes. */
static int variant;

static int64_t read_in_order(void)
{
    const int64_t at_least_ns = highest_ns;
    int64_t ns = 0;

    EXPECT(os_read(&ns) && ns >= at_least_ns);
    highest_ns = max64(highest_ns, ns);
    return ns;
}

static void set_back_an_hour(void)
{
    wall_ahead_ns -= HOUR;
}

/* To within one tick of times(). */
static void assert_elapsed(int64_t start_ns, int64_t expected_ns)
{
    EXPECT(llabs(read_in_order() - start_ns - expected_ns) <= 10 * MS + 5000);
}

static void hour_back_inside_a_tenth_of_a_second_gives_a_tenth(void)
{
    const int64_t start_ns = read_in_order();

    now_ns += 100 * MS;
    set_back_an_hour();
    assert_elapsed(start_ns, 100 * MS);
}

static void hour_back_at_any_point_of_the_first_call_gives_a_tenth(void)
{
    event = set_back_an_hour;
    calls_until_event = variant;

    const int64_t start_ns = read_in_order();

    now_ns += 100 * MS;
    assert_elapsed(start_ns, 100 * MS);
}

static void hour_back_inside_two_hours_gives_two(void)
{
    const int64_t start_ns = read_in_order();

    now_ns += 2 * HOUR;
    set_back_an_hour();
    assert_elapsed(start_ns, 2 * HOUR);
}

static void time_runs_on_after_a_step_even_without_times(void)
{
    times_fails = variant;
    read_in_order();
    set_back_an_hour();

    const int64_t start_ns = read_in_order();

    now_ns += MS;
    EXPECT(llabs(read_in_order() - start_ns - MS) <= 3000);
}

static void handler_reads_later(void)
{
    now_ns += 3 * MS;
    read_in_order();
}

static void interrupted_read_is_not_taken_for_a_step(void)
{
    uint64_t seed = 1;

    event = handler_reads_later;
    for (int i = 0; i < 10000; i++) {
        calls_until_event = (int)random_between(&seed, 1, 7);
        now_ns += random_between(&seed, 0, 2 * MS);
        read_in_order();
    }
    EXPECT(wall_offset_ns == 0);
}

static void step_met_by_two_callers_is_absorbed_once(void)
{
    const int64_t start_ns = read_in_order();

    now_ns += 97 * MS;
    set_back_an_hour();
    event = handler_reads_later;
    calls_until_event = variant;
    read_in_order();
    assert_elapsed(start_ns, 100 * MS);
}

static void failure_is_reported_and_errno_kept(void)
{
    int64_t ns;

    wall_fails = true;
    errno = EDOM;

    const bool ok = os_read(&ns);

    EXPECT(errno == EDOM && !ok);
}

int main(void)
{
    if (!EXPECT_FRESH_PROCESS) {
        puts("1..0 # SKIP each of these tests needs a fresh process, and Check was not found");
        return 0;
    }
    RUN(hour_back_inside_a_tenth_of_a_second_gives_a_tenth);
    for (variant = 1; variant < 7; variant++)
        RUN(hour_back_at_any_point_of_the_first_call_gives_a_tenth);
    RUN(hour_back_inside_two_hours_gives_two);
    for (variant = 0; variant < 2; variant++)
        RUN(time_runs_on_after_a_step_even_without_times);
    RUN(interrupted_read_is_not_taken_for_a_step);
    for (variant = 1; variant < 6; variant++)
        RUN(step_met_by_two_callers_is_absorbed_once);
    RUN(failure_is_reported_and_errno_kept);
    return expect_finish();
}
