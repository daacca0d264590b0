/* The sampler, on clocks that the test supplies. */
#include "private_config.h"

#include <time.h>

#include "random.h"
#include "suite.h"

static int64_t now_ns, read_cost_ns, step_ns, reads;
static uint64_t preemption_seed;

static time_t calendar(const time_t *unused)
{
    (void)unused;
    return (time_t)(now_ns / 1000000000);
}

#define time calendar
#include "clock/sampler.c"

static int64_t read_clock(void)
{
    reads++;
    now_ns += read_cost_ns;
    if (preemption_seed && random_next(&preemption_seed) % 8 == 0)
        now_ns += 50000;
    return step_ns ? now_ns - now_ns % step_ns : 42;
}

static int64_t sample(int64_t cost_ns, int64_t clock_step_ns)
{
    read_cost_ns = cost_ns;
    step_ns = clock_step_ns;
    return wtimep_sample_step(read_clock, 20000000);
}

START_TEST(fine_clock_steps_by_the_cost_of_a_read)
{
    ck_assert_int_eq(sample(29, 1), 29);
    ck_assert_int_lt(reads, 100);
}
END_TEST

START_TEST(clock_that_steps_every_15_6_ms_is_seen_to)
{
    ck_assert_int_eq(sample(1, 15600000), 15600000);
    ck_assert_int_lt(now_ns, 50000000);
}
END_TEST

START_TEST(preemption_does_not_lengthen_the_step)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        preemption_seed = seed;
        ck_assert_int_eq(sample(300, 1000), 1000);
    }
}
END_TEST

START_TEST(stuck_clock_ends_the_sampling_even_if_the_calendar_is_stuck_too)
{
    ck_assert_int_eq(sample(0, 0), 0);
    ck_assert_int_lt(reads, 40000000);
}
END_TEST

START_TEST(stuck_clock_with_slow_reads_ends_it_in_three_seconds)
{
    ck_assert_int_eq(sample(5000, 0), 0);
    ck_assert_int_lt(now_ns, INT64_C(3100000000));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, fine_clock_steps_by_the_cost_of_a_read);
    tcase_add_test(tests, clock_that_steps_every_15_6_ms_is_seen_to);
    tcase_add_test(tests, preemption_does_not_lengthen_the_step);
    tcase_add_test(tests, stuck_clock_ends_the_sampling_even_if_the_calendar_is_stuck_too);
    tcase_add_test(tests, stuck_clock_with_slow_reads_ends_it_in_three_seconds);
}
