/* The reads that return a double. wtime_seconds() is wtime_now() to the bit. MPI_Wtime's seconds
 * are within a nanosecond of it, and never go back by even the last bit. On this machine a read
 * takes no time, since a step back of under a nanosecond would otherwise be hidden. */
#include "machine.h"

static uint64_t seed = 1;

/* The x87 would keep more bits than a double has. */
static double rounded(double value)
{
    const volatile double stored = value;

    return stored;
}

static double exact_seconds(int64_t ns)
{
    return rounded(wtime_instant_to_s((wtime_instant){ns}));
}

/* Near a power of two of seconds, from 0.24 ms to 2^25 s, or anywhere between two. */
static int64_t any_age_ns(void)
{
    const int64_t power_ns =
        (SECOND << random_between(&seed, 0, 33)) >> 8 >> random_between(&seed, 0, 4);

    return seed % 2 ? random_between(&seed, power_ns, 2 * power_ns)
                    : max64(0, power_ns - random_between(&seed, 0, 2 * MS));
}

static uint64_t any_hz(void)
{
    return (uint64_t)random_between(&seed, 1, 6000) * (seed % 3 ? 1000000 : 1000001);
}

static void start_a_lease_at(int64_t uptime_ns, uint64_t hz)
{
    boot();
    machine.now_ns = uptime_ns;
    machine.hz = hz;
    start_a_lease();
    machine.counter_cost_ns = machine.os_cost_ns = 0;
}

static void wtime_is_wtime_now_to_the_bit_at_any_uptime(void)
{
    for (int i = 0; i < 200; i++) {
        start_a_lease_at(i % 4 ? any_age_ns() : (INT64_C(1) << 52) - 14 * MS - i * US, 3 * SECOND);
        machine.os_cost_ns = 1;
        for (int reads = 0; reads < 300; reads++) {
            machine.now_ns += random_between(&seed, 0, 20 * US);
            wtime_now();

            const double seconds = rounded(wtime_seconds());
            const int64_t at_ns = machine.now_ns, ns = wtime_now().ns;

            EXPECT(seconds == exact_seconds(ns) || machine.now_ns != at_ns);
        }
    }
}

static struct lease any_lease(int64_t age_ns)
{
    const uint64_t hz = any_hz();
    struct lease lease = {.rate = ((uint64_t)SECOND << RATE_SHIFT) / hz,
                          .base_ns = DAY + age_ns,
                          .due_ticks = (uint32_t)(hz / 1063)};

    lease.seconds = draw_seconds_line(&lease, DAY);
    return lease;
}

static double seconds_at(const struct lease *lease, uint64_t tick)
{
    return rounded(reading_seconds((struct reading){*lease, tick - lease->start_tick, 0}, DAY));
}

static void line_lies_within_a_nanosecond_below_its_lease(void)
{
    int lines = 0;

    for (int i = 0; i < 200000; i++) {
        const struct lease lease = any_lease(any_age_ns());
        const uint64_t tick =
            (uint64_t)(i % 4 ? random_between(&seed, 0, (int64_t)length_ticks(&lease)) : 0);
        const double seconds = seconds_at(&lease, tick);

        lines += lease.seconds.origin_ns == DAY;
        EXPECT(seconds >= exact_seconds(lease_ns(&lease, tick) - 1 - DAY));
        EXPECT(seconds <= exact_seconds(lease_ns_rounded_up(&lease, tick) - DAY));
        EXPECT(seconds <= exact_seconds(end_ns(&lease) - DAY));
        EXPECT(seconds_at(&lease, length_ticks(&lease) - 1) <= exact_seconds(end_ns(&lease) - DAY));
    }
    EXPECT(lines > 100000);
}

/* A lease may have a seconds line or none, whatever the one before it had. */
static void assert_never_below(struct lease next, uint64_t tick, struct lease old,
                               uint64_t old_tick)
{
    const double floor_s = exact_seconds(shared.floor_ns - DAY);

    for (int lines = 0; lines < 4; lines++) {
        old.seconds = draw_seconds_line(&old, lines & 1 ? DAY : 0);
        next.seconds = draw_seconds_line(&next, lines & 2 ? DAY : 0);
        EXPECT(seconds_at(&next, tick) >= seconds_at(&old, old_tick) ||
               floor_s >= seconds_at(&old, old_tick));
    }
}

static void next_lease_is_never_below_the_old_in_any_rounding(void)
{
    int followed = 0;

    for (int i = 0; i < 50000; i++) {
        const struct lease old = any_lease(any_age_ns());
        const uint64_t length = length_ticks(&old);
        struct lease next = old;

        next.start_tick =
            i % 2 ? length : (uint64_t)random_between(&seed, old.due_ticks, (int64_t)length);
        next.base_ns = lease_ns(&old, next.start_tick) + random_between(&seed, 0, 2);
        next.rate +=
            (uint64_t)random_between(&seed, -(int64_t)old.rate / 50000, (int64_t)old.rate / 50000);
        shared.floor_ns = 0;
        if (!may_follow(&next, &old))
            continue;
        followed++;
        assert_never_below(next, next.start_tick, old,
                           next.start_tick - (next.start_tick == length));
        for (uint64_t tick = next.start_tick; tick < length; tick += 1 + length / 128)
            assert_never_below(next, tick, old, tick);
    }
    EXPECT(followed > 20000);
}

/* At 64 GHz and 12.5 days, a tick is less than a unit in the last place. */
static void lease_that_starts_at_the_old_end_is_not_below_it(void)
{
    for (int i = 0; i < 1000; i++) {
        const struct lease old = {.rate = UINT64_C(1) << 26,
                                  .base_ns = 27 * DAY / 2 + i,
                                  .due_ticks = (uint32_t)(30000 + i) << 10};
        struct lease next = old;

        next.start_tick = length_ticks(&old);
        next.base_ns = end_ns(&old);
        shared.floor_ns = 0;
        EXPECT(may_follow(&next, &old));
        assert_never_below(next, next.start_tick, old, next.start_tick - 1);
    }
}

/* The floor is raised to a time inside the lease, as by a thread that had found no lease. */
static void slow_reads_of_a_lease_agree_with_quick_ones(void)
{
    for (int i = 0; i < 300; i++) {
        start_a_lease_at(400 * DAY, any_hz());
        read_seconds_since(machine.now_ns - 2 * MS - any_age_ns());
        machine.counter_cost_ns = machine.os_cost_ns = 20;
        judge.allowed_ns = 3 * US;
        start_a_lease();
        machine.counter_cost_ns = machine.os_cost_ns = 0;
        wait_until_percent(50);
        judged_read();
        raise_to(&shared.floor_ns, current_lease().base_ns);
        judged_read();
        shared.floor_ns = wtime_now().ns + 10;
        EXPECT(judged_read() >= shared.floor_ns - (judge.highest_s > 1e6 ? 8 : 0));
        EXPECT(promise_kept());
    }
}

static void each_origin_gets_its_own_time_and_the_last_one_gets_the_line(void)
{
    const int64_t origins_ns[] = {0, DAY - SECOND, DAY - 1000 * SECOND};

    start_a_lease_at(DAY, 3 * SECOND);
    machine.counter_cost_ns = machine.os_cost_ns = 20;
    for (int turn = 0; turn < 300; turn++) {
        read_seconds_since(origins_ns[turn % 3]);
        if (turn % 7 == 0)
            raise_to(&shared.floor_ns, current_lease().base_ns);
        read_for(turn % 5 ? 50 * US : 3 * MS, 5 * US);
        EXPECT(turn % 5 || current_lease().seconds.origin_ns == judge.origin_ns);
    }
    EXPECT(judge.strayed == 0);
}

static void time_is_never_negative_from_the_first_moment(void)
{
    for (int64_t cost_ns = 0; cost_ns < 40; cost_ns++) {
        start_a_lease_at(DAY, 25000000);
        read_seconds_since(wtime_now().ns);
        machine.counter_cost_ns = cost_ns;
        machine.os_cost_ns = 20;
        read_for(20 * MS, US);
        EXPECT(promise_kept());
    }
}

int main(void)
{
    RUN(wtime_is_wtime_now_to_the_bit_at_any_uptime);
    RUN(line_lies_within_a_nanosecond_below_its_lease);
    RUN(next_lease_is_never_below_the_old_in_any_rounding);
    RUN(lease_that_starts_at_the_old_end_is_not_below_it);
    RUN(slow_reads_of_a_lease_agree_with_quick_ones);
    RUN(each_origin_gets_its_own_time_and_the_last_one_gets_the_line);
    RUN(time_is_never_negative_from_the_first_moment);
    return expect_finish();
}
