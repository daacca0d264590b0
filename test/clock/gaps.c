/* Reads that are far apart, and what strikes between them, on the simulated machine. */
#include "machine.h"

static const int64_t GAPS_NS[] = {950 * US, 2 * MS, 100 * MS, 5 * SECOND, 60 * SECOND};
enum { GAPS = sizeof GAPS_NS / sizeof *GAPS_NS };

/* Reads twice after `gap_ns`, and gives the empty interval. */
static int64_t pair_after(int64_t gap_ns)
{
    machine.now_ns += gap_ns;
    machine.os_reads = 0;

    const int64_t start_ns = judged_read();

    return judged_read() - start_ns;
}

/* The process has never read densely. */
static void settle_at(int64_t gap_ns)
{
    boot();
    for (int i = 0; i < 100; i++)
        pair_after(gap_ns);
}

static void pair_asks_the_os_once_and_outside_its_interval(void)
{
    for (int gap = 0; gap < GAPS; gap++) {
        int full_renewals = 0;

        settle_at(GAPS_NS[gap]);
        for (int i = 0; i < 640; i++) {
            EXPECT(llabs(pair_after(GAPS_NS[gap]) - machine.counter_cost_ns) <= 1);
            full_renewals += machine.os_reads > 1;
        }
        EXPECT(full_renewals == 10);
        EXPECT(promise_kept() && judge.worst_ns < 50 && shared.faults == 0);
    }
}

static void short_lease_is_not_extended(void)
{
    boot();
    read_for(300 * US, 0);
    EXPECT(current_lease().due_ticks > 0 && current_lease().due_ticks < machine.hz / 10000);
    pair_after(10 * MS);
    EXPECT(current_lease().due_ticks > machine.hz / 2000);
}

/* `strike` comes halfway through a gap. The reads that follow are right all the same, since each
 * pair starts from the OS clock, and the fault is counted at once. */
static void survives_in_a_gap(void (*strike)(void))
{
    for (int gap = 1; gap < GAPS; gap++) {
        settle_at(GAPS_NS[gap]);
        machine.now_ns += GAPS_NS[gap] / 2;
        strike();
        pair_after(GAPS_NS[gap] / 2);
        EXPECT(shared.faults == 1);
        read_for(2 * MS, 5 * US);
        for (int i = 0; i < 20; i++)
            pair_after(GAPS_NS[gap]);
        EXPECT(machine.os_reads == 1 && shared.faults == 1 && promise_kept());
    }
}

static void reset(void)
{
    set_counter(0, machine.hz);
}

static void jump_ahead(void)
{
    machine.epoch_tick += machine.hz;
}

static void jump_back(void)
{
    machine.epoch_tick -= 100 * machine.hz;
}

static void speed_up(void)
{
    set_counter(machine_ticks(), machine.hz * 3 / 2);
}

static void slow_down_a_little(void)
{
    set_counter(machine_ticks(), machine.hz - machine.hz / 50);
}

static void fault_in_a_gap_costs_no_accuracy(void)
{
    survives_in_a_gap(reset);
    survives_in_a_gap(jump_ahead);
    survives_in_a_gap(jump_back);
    survives_in_a_gap(speed_up);
    survives_in_a_gap(slow_down_a_little);
}

/* The comparison wraps every 2^32 ns, which the tolerance of so long a gap would cover. */
static void rate_that_changes_in_a_gap_of_days_is_noticed(void)
{
    settle_at(2 * MS);
    speed_up();
    pair_after(2 * DAY);
    read_for(2 * MS, 5 * US);
    EXPECT(promise_kept());
}

static void crystal_that_wanders_in_a_gap_needs_no_full_renewal(void)
{
    settle_at(SECOND);
    set_counter(machine_ticks(), machine.hz + machine.hz / 50000);
    pair_after(SECOND);
    EXPECT(machine.os_reads == 1 && judge.worst_ns < 50);
}

static int steps_left;
static int64_t stall_ns;

static void stall(void)
{
    machine.now_ns += --steps_left == 0 ? stall_ns : 0;
}

/* Over so long a gap, the comparison with the old line would let such a delay pass. */
static void interrupt_at_any_step_of_an_extension_does_not_shift_the_line(void)
{
    const int64_t stalls_ns[] = {400, 1500, 40 * US, (INT64_C(1) << 32) + 50};

    for (int i = 0; i < 4 * 40; i++) {
        settle_at(SECOND);
        stall_ns = stalls_ns[i % 4];
        steps_left = 1 + i / 4;
        on_step = stall;
        pair_after(SECOND);
        EXPECT(machine.os_reads <= 2 || stall_ns > MS);
        read_for(MS, 50 * US);
        EXPECT(promise_kept() && shared.faults == 0);
    }
}

static void os_clock_that_turns_slow_is_not_asked_over_and_over(void)
{
    settle_at(2 * MS);
    machine.os_cost_ns = 3 * US;
    pair_after(2 * MS);
    machine.os_reads = 0;
    for (int i = 0; i < 1000; i++)
        judged_read();
    EXPECT(machine.os_reads < 1100 && promise_kept());
}

/* A time that stands still may happen to agree with the counter, but is no reading. */
static void failed_os_clock_extends_no_lease(void)
{
    for (int i = 0; i < 100; i++) {
        settle_at(2 * MS + 10 * US * i);

        const uint64_t sequence = shared.sequence;

        machine.os_fails = true;
        judge.allowed_ns = INT64_MAX;
        pair_after(wtime_now_reference().ns - machine.now_ns);
        EXPECT(shared.sequence == sequence && promise_kept());
    }
}

/* RISC-V allows this between two harts. */
static void cpu_that_lags_by_a_step_can_use_a_fresh_extension(void)
{
    for (int i = 0; i < 100; i++) {
        boot();
        machine.hz = 10000000;
        machine.counter_cost_ns = machine.os_cost_ns = 5;
        warm_up();
        pair_after(2 * MS + i);
        machine.cpu_skew_ticks = UINT64_MAX;
        machine.os_reads = 0;
        wtime_now();
        EXPECT(machine.os_reads == 0);
    }
}

static void read_in_a_handler(void)
{
    if (--steps_left == 0)
        judged_read();
}

/* Threads that leave a barrier together all find the lease over. */
static void callers_that_race_to_extend_all_end_on_the_quick_path(void)
{
    for (int at = 1; at < 40; at++) {
        settle_at(2 * MS);
        steps_left = at;
        on_step = read_in_a_handler;
        pair_after(2 * MS);
        EXPECT(machine.os_reads <= 2 && shared.floor_ns < current_lease().base_ns);
        EXPECT(promise_kept());
    }
}

/* The OS clock is the simulation's truth, so a slew of it shows as the opposite change of the
 * counter's rate. Here NTP switches a slew of 500 ppm on and off. */
static void slew_for(int swings, int64_t length_ns, int64_t gap_ns)
{
    for (int swing = 0; swing < swings; swing++) {
        set_counter(machine_ticks(), (uint64_t)(3 * SECOND + (swing % 2 ? 1500000 : 0)));
        read_for(length_ns, gap_ns);
    }
}

static void slewing_is_no_fault(void)
{
    const int64_t gaps_ns[] = {20 * US, 3 * MS, 40 * MS};

    for (int i = 0; i < 3; i++) {
        boot();
        machine.os_is_slewed = true;
        slew_for(60, 200 * MS, gaps_ns[i]);
        EXPECT(shared.faults == 0 && recovers(PROMISED_NS));
    }
    boot();
    slew_for(60, 200 * MS, 3 * MS);
    EXPECT(shared.trust == DROPPED);
}

static void slewed_os_clock_still_shows_up_a_faulty_counter(void)
{
    settle_at(2 * MS);
    machine.os_is_slewed = true;
    jump_ahead();
    pair_after(2 * MS);
    EXPECT(shared.faults == 1 && promise_kept());
}

int main(void)
{
    RUN(pair_asks_the_os_once_and_outside_its_interval);
    RUN(short_lease_is_not_extended);
    RUN(fault_in_a_gap_costs_no_accuracy);
    RUN(rate_that_changes_in_a_gap_of_days_is_noticed);
    RUN(crystal_that_wanders_in_a_gap_needs_no_full_renewal);
    RUN(interrupt_at_any_step_of_an_extension_does_not_shift_the_line);
    RUN(os_clock_that_turns_slow_is_not_asked_over_and_over);
    RUN(failed_os_clock_extends_no_lease);
    RUN(cpu_that_lags_by_a_step_can_use_a_fresh_extension);
    RUN(callers_that_race_to_extend_all_end_on_the_quick_path);
    RUN(slewing_is_no_fault);
    RUN(slewed_os_clock_still_shows_up_a_faulty_counter);
    return expect_finish();
}
