/* The sampler, on clocks that the test supplies. */
#include "private_config.h"

#include <time.h>

#include "expect.h"
#include "random.h"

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
    now_ns = reads = 0;
    read_cost_ns = cost_ns;
    step_ns = clock_step_ns;
    return wtimep_sample_step(read_clock, 20000000);
}

static void fine_clock_steps_by_the_cost_of_a_read(void)
{
    EXPECT(sample(29, 1) == 29);
    EXPECT(reads < 100);
}

static void clock_that_steps_every_15_6_ms_is_seen_to(void)
{
    EXPECT(sample(1, 15600000) == 15600000);
    EXPECT(now_ns < 50000000);
}

static void preemption_does_not_lengthen_the_step(void)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        preemption_seed = seed;
        EXPECT(sample(300, 1000) == 1000);
    }
    preemption_seed = 0;
}

static void stuck_clock_ends_the_sampling_even_if_the_calendar_is_stuck_too(void)
{
    EXPECT(sample(0, 0) == 0);
    EXPECT(reads < 40000000);
}

static void stuck_clock_with_slow_reads_ends_it_in_three_seconds(void)
{
    EXPECT(sample(5000, 0) == 0);
    EXPECT(now_ns < INT64_C(3100000000));
}

int main(void)
{
    RUN(fine_clock_steps_by_the_cost_of_a_read);
    RUN(clock_that_steps_every_15_6_ms_is_seen_to);
    RUN(preemption_does_not_lengthen_the_step);
    RUN(stuck_clock_ends_the_sampling_even_if_the_calendar_is_stuck_too);
    RUN(stuck_clock_with_slow_reads_ends_it_in_three_seconds);
    return expect_finish();
}
