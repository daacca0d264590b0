/* The macOS port on the timebase of Apple silicon. The port keeps the first timebase it gets. */
#include "clock/os/mach.h"

#include "expect.h"

static int64_t ns_at(uint64_t ticks)
{
    int64_t ns;

    fake_ticks = ticks;
    return os_read(&ns) ? ns : -1;
}

static void no_timebase_is_a_failed_read(void)
{
    EXPECT(ns_at(1) == -1);
    EXPECT(os_claimed_resolution_ns() == 0);
}

static void ticks_become_nanoseconds_for_two_centuries(void)
{
    const int64_t hz = 24000000, uptime_s = INT64_C(200) * 365 * 86400;

    fake_timebase = (mach_timebase_info_data_t){.numer = 125, .denom = 3};
    EXPECT(os_claimed_resolution_ns() == 42);
    EXPECT(ns_at(2) == 83);
    EXPECT(ns_at((uint64_t)(uptime_s * hz + 1)) == uptime_s * 1000000000 + 41);
}

int main(void)
{
    RUN(no_timebase_is_a_failed_read);
    RUN(ticks_become_nanoseconds_for_two_centuries);
    return expect_finish();
}
