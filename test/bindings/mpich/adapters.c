/* Both adapters, on a clock that the test sets, in a host that has its own wtime() and wtick(). */
#include <wtime/mpid.h>
#include <wtime/mpl.h>

#include "expect.h"

/* These would not compile if an adapter had defined the short names. */
extern const char wtime[], wtick[];

#ifdef WTIME_NO_SHORT_NAMES
#error "the adapters must leave WTIME_NO_SHORT_NAMES as they found it"
#endif

/* Past 2^53, where a double cannot hold single nanoseconds. */
static const int64_t LATE_NS = INT64_C(0x123456789abcdef1);
static const int64_t START_NS = INT64_C(8640000000000000);
static const double RESOLUTION_S = 29e-9;

static int64_t clock_ns;
static int start_calls, resolution_calls;

wtime_span wtime_since_start(void)
{
    start_calls++;
    return (wtime_span){clock_ns - START_NS};
}

double wtime_resolution(void)
{
    resolution_calls++;
    return RESOLUTION_S;
}

/* Stamps count from the start. */
static MPL_time_t mpl_at(int64_t ns)
{
    MPL_time_t stamp;

    clock_ns = START_NS + ns;
    EXPECT(MPL_wtime(&stamp) == 0);
    return stamp;
}

static MPID_Time_t mpid_at(int64_t ns)
{
    MPID_Time_t stamp;

    clock_ns = START_NS + ns;
    MPID_Wtime(&stamp);
    return stamp;
}

/* Close enough for any rounding, the x87's included. */
static int is_about(double seconds, double wanted)
{
    return seconds / wanted > 1 - 1e-15 && seconds / wanted < 1 + 1e-15;
}

static void stamps_are_the_clock_in_seconds(void)
{
    MPL_time_t mpl = mpl_at(86400000000001);
    MPID_Time_t mpid = mpid_at(2500000000);
    double seconds;

    EXPECT(MPL_wtime_todouble(&mpl, &seconds) == 0 && is_about(seconds, 86400.000000001));
    MPID_Wtime_todouble(&mpid, &seconds);
    EXPECT(is_about(seconds, 2.5));
}

static void differences_keep_their_sign_and_nanoseconds_at_any_uptime(void)
{
    MPL_time_t mpl[] = {mpl_at(LATE_NS), mpl_at(LATE_NS + 3)};
    MPID_Time_t mpid[] = {mpid_at(LATE_NS), mpid_at(LATE_NS + 3)};
    double seconds;

    for (int to = 0; to < 2; to++) {
        const double wanted = to ? 3e-9 : -3e-9;

        EXPECT(MPL_wtime_diff(&mpl[!to], &mpl[to], &seconds) == 0 && is_about(seconds, wanted));
        MPID_Wtime_diff(&mpid[!to], &mpid[to], &seconds);
        EXPECT(is_about(seconds, wanted));
    }
}

static void mpl_total_is_the_exact_sum(void)
{
    MPL_time_t total = {0}, from = mpl_at(LATE_NS), to = mpl_at(LATE_NS + 700000001);
    double seconds;

    for (int i = 0; i < 1000; i++)
        EXPECT(MPL_wtime_acc(&from, &to, &total) == 0);
    EXPECT(MPL_wtime_diff(NULL, &total, &seconds) == 0 && is_about(seconds, 700.000001));
    EXPECT(MPL_wtime_todouble(&total, &seconds) == 0 && is_about(seconds, 700.000001));
}

static void mpid_total_is_the_exact_sum(void)
{
    MPID_Time_t total = {0}, from = mpid_at(LATE_NS), to = mpid_at(LATE_NS + 700000001);
    double seconds;

    for (int i = 0; i < 1000; i++)
        MPID_Wtime_acc(&from, &to, &total);
    MPID_Wtime_diff(NULL, &total, &seconds);
    EXPECT(is_about(seconds, 700.000001));
    MPID_Wtime_todouble(&total, &seconds);
    EXPECT(is_about(seconds, 700.000001));
}

static void ticks_are_nanoseconds_and_the_seed_is_their_low_bits(void)
{
    MPL_time_t stamp = mpl_at(LATE_NS);
    long long ticks;
    unsigned int bits;

    EXPECT(MPL_wtime_to_ticks(&stamp, &ticks) == 0 && ticks == LATE_NS);
    EXPECT(MPL_ticks_per_second(&ticks) == 0 && ticks == 1000000000);
    EXPECT(MPL_wtime_touint(&stamp, &bits) == 0 && bits == 0x9abcdef1);
}

static void tick_is_the_clocks_resolution(void)
{
    double seconds;

    EXPECT(MPL_wtick(&seconds) == 0 && is_about(seconds, RESOLUTION_S));
    EXPECT(is_about(MPID_Wtick(), RESOLUTION_S));
}

static void init_starts_the_time_and_measures_the_resolution(void)
{
    start_calls = resolution_calls = 0;
    EXPECT(MPL_wtime_init() == 0 && start_calls == 1 && resolution_calls == 1);
    EXPECT(MPID_Wtime_init() == 0 && start_calls == 2 && resolution_calls == 2);
}

int main(void)
{
    RUN(stamps_are_the_clock_in_seconds);
    RUN(differences_keep_their_sign_and_nanoseconds_at_any_uptime);
    RUN(mpl_total_is_the_exact_sum);
    RUN(mpid_total_is_the_exact_sum);
    RUN(ticks_are_nanoseconds_and_the_seed_is_their_low_bits);
    RUN(tick_is_the_clocks_resolution);
    RUN(init_starts_the_time_and_measures_the_resolution);
    return expect_finish();
}
