/* Seeded property tests of the lease: any machine, any pattern of calls, preemption and signal
 * handlers at any step, with and without a fault. */
#include "machine.h"

static uint64_t seed;
static int64_t seeds = 300;

static bool one_in(int64_t odds)
{
    return random_between(&seed, 1, odds) == 1;
}

/* Up to `high`, evenly over the orders of magnitude. */
static int64_t any_size(int64_t low, int64_t high)
{
    int64_t top = low;

    for (int64_t doublings = random_between(&seed, 0, 63 - __builtin_clzll((uint64_t)(high / low)));
         doublings > 0; doublings--)
        top *= 2;
    return random_between(&seed, top, top > high / 2 ? high : 2 * top);
}

/* The promise, plus the counter's own step where that is coarse. */
static int64_t promised_ns(void)
{
    const int64_t step_ns = (int64_t)(machine.step_ticks * SECOND / machine.hz);

    return PROMISED_NS + (step_ns > 250 ? step_ns : 0);
}

static void boot_any_machine(void)
{
    static const uint64_t carries[] = {UINT64_C(1) << 32, UINT64_C(1) << 63, 0};
    const int64_t hz = any_size(1000000, 6 * SECOND);

    boot();
    machine.needs_branch = seed % 2;
    machine.now_ns = one_in(4) ? (INT64_C(1) << 31) * SECOND - 5 * MS : any_size(1, 36500 * DAY);
    machine.counter_cost_ns = random_between(&seed, 3, 40);
    machine.os_cost_ns = any_size(10, 300);
    machine.os_step_ns = one_in(4) ? 100 : 1;
    machine.step_ticks = one_in(2) ? 1 : (uint64_t)any_size(1, hz / 1000000);
    set_counter(carries[random_between(&seed, 0, 2)] - (uint64_t)any_size(1, hz / 50),
                (uint64_t)hz);
    judge.allowed_ns = promised_ns();
    if (one_in(3))
        read_seconds_since(max64(0, machine.now_ns - any_size(US, 30 * DAY)) - PROMISED_NS);
}

static int64_t preemption_odds, steps_until_fault;
static void (*fault)(void);

static void interfere(void)
{
    static int handlers;

    if (--steps_until_fault == 0)
        fault();
    if (one_in(preemption_odds))
        machine.now_ns += any_size(10, 20 * MS);
    if (handlers < 3 && one_in(preemption_odds)) {
        handlers++;
        for (int64_t reads = any_size(1, 8); reads > 0; reads--) {
            judged_read();
            machine.now_ns += one_in(4) ? any_size(1, 2 * MS) : 0;
        }
        handlers--;
    }
}

static void call_in_any_pattern(void)
{
    preemption_odds = any_size(150, 20000);
    on_step = interfere;
    for (int burst = 0; burst < 30; burst++) {
        const int64_t gap_ns = any_size(1, one_in(4) ? 3 * MS : 30 * US);

        for (int64_t reads = any_size(1, 1000); reads > 0; reads--) {
            judged_read();
            machine.now_ns += random_between(&seed, 0, gap_ns);
        }
        if (one_in(3))
            machine.now_ns += any_size(1, SECOND);
    }
}

static void for_each_seed(void (*property)(void))
{
    for (int64_t i = 1; i <= seeds && !expect_case_failed; i++) {
        seed = (uint64_t)i;
        steps_until_fault = 0;
        boot_any_machine();
        property();
        if (expect_case_failed)
            printf("# with seed %" PRId64 "\n", i);
    }
}

static void sound(void)
{
    call_in_any_pattern();
    if (one_in(4) && !judge.reads_seconds) {
        machine.now_ns += any_size(SECOND, 3650 * DAY);
        call_in_any_pattern();
    }
    EXPECT(recovers(promised_ns()));
    EXPECT(shared.faults == 0);
}

static void sound_counter_keeps_order_and_stays_with_the_os_clock(void)
{
    for_each_seed(sound);
}

static void faulty(void)
{
    const int64_t allowed_ns = promised_ns();

    /* Far from 0, so that a reset counter cannot find its way back into the lease. */
    machine.epoch_tick += machine.hz * 1000000;
    steps_until_fault = any_size(1, 30000);
    judge.allowed_ns = ONE_LEASE_NS + 2 * allowed_ns;
    while (steps_until_fault > 0)
        call_in_any_pattern();
    EXPECT(recovers(max64(allowed_ns, promised_ns())));
}

static void reset(void)
{
    set_counter(0, machine.hz);
}

static void jump_ahead(void)
{
    machine.epoch_tick += (uint64_t)any_size(1, INT64_C(1) << 61);
}

static void jump_back(void)
{
    machine.epoch_tick -= (uint64_t)any_size((int64_t)machine.hz * 10000, INT64_C(1) << 61);
}

static void speed_up(void)
{
    set_counter(machine_ticks(), machine.hz * 3 / 2);
}

static void slow_down(void)
{
    set_counter(machine_ticks(), machine.hz * 3 / 4);
}

/* Pairs of reads with up to a minute between them, so that most leases are extensions. */
static void call_far_apart(int pairs)
{
    for (int i = 0; i < pairs; i++) {
        machine.now_ns += any_size(500 * US, 60 * SECOND);
        judged_read();
        judged_read();
    }
}

static void faulty_in_a_gap(void)
{
    const int64_t allowed_ns = promised_ns();

    machine.epoch_tick += machine.hz * 1000000;
    preemption_odds = any_size(150, 20000);
    on_step = interfere;
    call_far_apart((int)random_between(&seed, 1, 100));
    EXPECT(promise_kept() && shared.faults == 0);
    machine.now_ns += any_size(2 * MS, 60 * SECOND);
    fault();
    judge.allowed_ns = ONE_LEASE_NS + 2 * allowed_ns;
    call_far_apart(10);
    judge.allowed_ns = max64(allowed_ns, promised_ns());
    call_far_apart(20);
    EXPECT(promise_kept());
}

static void survives(void (*kind)(void))
{
    fault = kind;
    for_each_seed(faulty);
    for_each_seed(faulty_in_a_gap);
}

static void reset_counter_costs_at_most_one_lease(void)
{
    survives(reset);
}

static void jump_ahead_costs_at_most_one_lease(void)
{
    survives(jump_ahead);
}

static void jump_back_costs_at_most_one_lease(void)
{
    survives(jump_back);
}

static void faster_counter_costs_at_most_one_lease(void)
{
    survives(speed_up);
}

static void slower_counter_costs_at_most_one_lease(void)
{
    survives(slow_down);
}

int main(void)
{
    const char *asked = getenv("TEST_SEEDS");

    if (asked)
        seeds = strtoll(asked, NULL, 10);
    RUN(sound_counter_keeps_order_and_stays_with_the_os_clock);
    RUN(reset_counter_costs_at_most_one_lease);
    RUN(jump_ahead_costs_at_most_one_lease);
    RUN(jump_back_costs_at_most_one_lease);
    RUN(faster_counter_costs_at_most_one_lease);
    RUN(slower_counter_costs_at_most_one_lease);
    return expect_finish();
}
