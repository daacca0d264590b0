/* The Windows port on a performance counter that does what Wine's never does. The port keeps its
 * frequency and its latest reading, so the order of the tests matters. */
#include "clock/os/qpc.h"

#include "expect.h"

static const int64_t CENTURY_S = INT64_C(100) * 365 * 86400;

static int64_t ns_at(int64_t ticks)
{
    int64_t ns;

    fake_ticks = ticks;
    return os_read(&ns) ? ns : -1;
}

static void no_frequency_is_a_failed_read(void)
{
    EXPECT(ns_at(1) == -1);
    EXPECT(os_claimed_resolution_ns() == 0);
}

static void a_century_of_ticks_does_not_overflow(void)
{
    fake_hz = 3579545;
    EXPECT(os_claimed_resolution_ns() == 280);
    EXPECT(ns_at(1) == 279);
    EXPECT(ns_at(CENTURY_S * fake_hz - 1) == CENTURY_S * SECOND_NS - 280);
    EXPECT(ns_at(CENTURY_S * fake_hz) == CENTURY_S * SECOND_NS);
}

static void scaling_is_exact_at_the_speed_of_a_cpu(void)
{
    const uint64_t hz = 5000000000;

    EXPECT(scale_to_ns((uint64_t)CENTURY_S * hz - 1, SECOND_NS, hz) == CENTURY_S * SECOND_NS - 1);
}

static void a_thread_that_lags_by_a_tick_does_not_go_back(void)
{
    const int64_t ticks = CENTURY_S * fake_hz + 10, ns = ns_at(ticks);

    EXPECT(ns_at(ticks - 1) == ns);
    EXPECT(ns_at(ticks + 1) > ns);
}

static void a_new_origin_is_passed_on(void)
{
    EXPECT(ns_at(5 * fake_hz) == INT64_C(5) * SECOND_NS);
    EXPECT(ns_at(5 * fake_hz - 1) == INT64_C(5) * SECOND_NS);
}

int main(void)
{
    RUN(no_frequency_is_a_failed_read);
    RUN(a_century_of_ticks_does_not_overflow);
    RUN(scaling_is_exact_at_the_speed_of_a_cpu);
    RUN(a_thread_that_lags_by_a_tick_does_not_go_back);
    RUN(a_new_origin_is_passed_on);
    return expect_finish();
}
