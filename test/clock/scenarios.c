/* Particular things that happen to the lease, on the simulated machine. */
#include "machine.h"

#include <setjmp.h>

static wtime_clock_info info(void)
{
    wtime_clock_info all;

    wtime_info(&all, sizeof all);
    return all;
}

static void first_lease_comes_within_200_us(void)
{
    boot();
    errno = EDOM;
    read_for(200 * US, 0);
    EXPECT(errno == EDOM);
    EXPECT(read_for(100 * US, 0) >= 95);
    EXPECT(promise_kept());
}

static void long_uptimes_do_not_overflow(void)
{
    const uint64_t rates[] = {10000000, 3 * SECOND};

    for (int i = 0; i < 2; i++) {
        boot();
        machine.hz = rates[i];
        for (int hour = 0; hour < 12 * 24; hour++, machine.now_ns += DAY / 24)
            read_for(MS, 5 * US);
        EXPECT(recovers(PROMISED_NS));
        EXPECT(shared.faults == 0);
    }
}

static uint64_t noise_seed = 1;

static void vary_the_os_cost(void)
{
    machine.os_cost_ns = random_between(&noise_seed, 20, 80);
}

/* The offset from the truth changes by less than 5 ns rms from one lease to the next, and is
 * steered to the brackets' own centre, which is half an OS call from the truth at most. */
static void renewal_gives_no_jump_and_does_not_wander(void)
{
    int64_t squares = 0, previous_ns = 0, worst_ns = 0;
    const int leases = 1000;

    boot();
    on_step = vary_the_os_cost;
    read_for(50 * MS, 5 * US);
    for (int i = 0; i <= leases; i++) {
        read_for(MS, 5 * US);
        judged_read();

        const int64_t ns = judged_read();
        const int64_t offset_ns = ns - machine.now_ns;

        squares += i ? (offset_ns - previous_ns) * (offset_ns - previous_ns) : 0;
        worst_ns = max64(worst_ns, max64(offset_ns, -offset_ns));
        previous_ns = offset_ns;
    }
    EXPECT(squares / leases < 25);
    EXPECT(worst_ns < 50);
}

static void wandering_rate_is_followed_without_a_fault(void)
{
    boot();
    read_for(20 * SECOND, 200 * US);
    set_counter(machine_ticks(), machine.hz + machine.hz / 25000);
    read_for(5 * SECOND, 200 * US);
    machine.now_ns += 10 * SECOND;
    set_counter(machine_ticks(), machine.hz + machine.hz / 50000);
    machine.now_ns += 10 * SECOND;
    EXPECT(recovers(PROMISED_NS));
    EXPECT(shared.faults == 0);
    EXPECT(wtime_now_paired().ticks_per_second / (double)machine.hz > 1 - 15e-6);
}

/* Reads that are close together show any step back, however small, at any renewal. */
static void drifting_counter_never_steps_back_at_a_renewal(void)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        boot();
        machine.counter_cost_ns = machine.os_cost_ns = 1;
        noise_seed = seed;
        for (int i = 0; i < 100; i++) {
            const struct lease old = current_lease();

            set_counter(machine_ticks(),
                        (uint64_t)(3 * SECOND +
                                   random_between(&noise_seed, -1, 1) * (int64_t)seed * 20000));
            read_for(200 * US, 5 * US);

            const struct lease next = current_lease();

            /* A reader that was preempted with the old lease in hand may still use all of it. */
            for (uint64_t at = next.start_tick - old.start_tick; at < length_ticks(&old); at += 97)
                EXPECT(max64(lease_ns(&next, old.start_tick + at - next.start_tick),
                             shared.floor_ns) >= lease_ns(&old, at));
        }
        EXPECT(promise_kept());
    }
}

static void fault_is_counted_and_the_counter_comes_back(void)
{
    boot();
    warm_up();
    judge.allowed_ns = ONE_LEASE_NS;
    set_counter(0, machine.hz);
    EXPECT(recovers(PROMISED_NS));
    EXPECT(info().counter_faults == 1);
    EXPECT(info().counter_in_use && !info().counter_dropped);
}

static void rare_faults_never_drop_the_counter(void)
{
    boot();
    for (int i = 0; i < 50; i++) {
        read_for(1100 * MS, 500 * US);
        judge.allowed_ns = ONE_LEASE_NS;
        machine.epoch_tick += machine.hz;
        EXPECT(recovers(PROMISED_NS));
    }
    EXPECT(info().counter_faults == 50);
}

/* The stated limit: this step back is not seen until the lease ends. */
static void jump_back_inside_the_lease_is_mended_when_it_ends(void)
{
    boot();
    start_a_lease();
    wait_until_percent(60);
    judged_read();
    machine.epoch_tick -= machine.hz / 2000;
    judge.allowed_ns = ONE_LEASE_NS;
    judged_read();
    EXPECT(judge.backward == 1);
    machine.now_ns += 600 * US;
    judge.backward = 0;
    EXPECT(recovers(PROMISED_NS));
    EXPECT(info().counter_faults == 1);
}

static void counter_that_returns_to_a_closed_lease_is_not_believed(void)
{
    boot();
    start_a_lease();

    const uint64_t inside = machine_ticks();

    /* This read may neither extend nor renew the lease, so it closes it. */
    use_up_extensions();
    machine.now_ns += SECOND;
    shared.next_attempt_ns = machine.now_ns + MS;
    judged_read();
    machine.now_ns += SECOND;
    set_counter(inside, machine.hz);
    judged_read();
    EXPECT(promise_kept());
}

static void cpus_whose_counters_differ_drop_the_counter(void)
{
    const int64_t skews_ns[] = {1100 * US, -1100 * US, DAY, -DAY};
    const int64_t turns_ns[] = {100, 50 * US, 3 * MS};

    for (int i = 0; i < 12; i++) {
        boot();
        if (i % 2)
            warm_up();
        judge.allowed_ns = 2 * ONE_LEASE_NS;
        for (int turn = 0; turn < 100000 && shared.sequence != COUNTER_OFF; turn++) {
            machine.cpu_skew_ticks = turn % 2 ? (uint64_t)(3 * skews_ns[i / 3]) : 0;
            read_for(turns_ns[i % 3], turns_ns[i % 3] / 50);
        }
        EXPECT(info().counter_dropped && !info().counter_in_use);
        EXPECT(strstr(info().reason, "kept disagreeing"));
        machine.counter_reads = 0;
        read_for(2 * MS, US);
        judge.allowed_ns = 0;
        read_for(2 * MS, US);
        EXPECT(machine.counter_reads == 0);
        EXPECT(promise_kept());
    }
}

static void cpus_that_differ_by_microseconds_drop_the_counter_too(void)
{
    boot();
    warm_up();
    for (int turn = 0; turn < 100; turn++) {
        machine.cpu_skew_ticks = turn % 2 ? 6 * US : 0;
        read_for(5 * MS, 10 * US);
    }
    EXPECT(info().counter_dropped && judge.worst_ns < ONE_LEASE_NS + 2 * US);
}

static void counter_that_is_no_clock_is_dropped(void)
{
    for (int stuck = 0; stuck < 2; stuck++) {
        boot();
        machine.hz = 0;
        for (int i = 0; i < 1000; i++) {
            machine.hz = stuck ? 0 : 3 * SECOND;
            machine.epoch_tick += stuck ? 0 : UINT64_C(1) << 50;
            judged_read();
            machine.now_ns += 20 * US;
        }
        EXPECT(shared.trust == DROPPED);
        EXPECT(promise_kept());
    }
}

static void distrusted_counter_is_never_read(void)
{
    boot();
    machine.distrust = "no such instruction";
    judge.allowed_ns = 0;
    warm_up();
    EXPECT(strcmp(info().reason, "no such instruction") == 0);
    EXPECT(strcmp(info().source, OS_NAME) == 0);
    EXPECT(!info().counter_in_use && !info().counter_dropped);
    EXPECT(wtime_now_paired().ticks_per_second == 1e9);
    EXPECT(machine.counter_reads == 0);
    EXPECT(promise_kept());
}

static void slow_os_clock_is_used_as_it_is(void)
{
    long reads = 0;

    boot();
    machine.os_cost_ns = 3 * US;
    judge.allowed_ns = 0;
    for (; reads < 10000; reads++)
        judged_read();
    EXPECT(machine.os_reads < reads * 11 / 10);
    EXPECT(!info().counter_in_use && strstr(info().reason, "could not be checked"));
    machine.os_cost_ns = 30;
    judge.allowed_ns = PROMISED_NS;
    EXPECT(recovers(PROMISED_NS));
}

static void time_stands_still_while_the_os_clock_fails(void)
{
    for (int distrusted = 0; distrusted < 2; distrusted++) {
        boot();
        machine.distrust = distrusted ? "no" : NULL;
        warm_up();

        const int64_t failed_ns = machine.now_ns;

        machine.os_fails = true;
        judge.allowed_ns = INT64_MAX;
        read_for(5 * MS, US);

        const int64_t held_ns = judged_read();

        read_for(50 * MS, 5 * US);
        EXPECT(judged_read() == held_ns);
        EXPECT(failed_ns - 5 * US <= held_ns && held_ns <= failed_ns + 1050 * US);
        EXPECT(info().os_clock_failed && info().counter_faults == 0);
        machine.os_fails = false;
        judge.allowed_ns = PROMISED_NS;
        EXPECT(recovers(PROMISED_NS) || distrusted);
        EXPECT(promise_kept());
    }
}

static void short_failure_of_the_os_clock_does_not_turn_time_back(void)
{
    boot();
    wtime_now_reference();
    machine.os_fails = true;

    const int64_t held_ns = wtime_now_reference().ns;

    machine.os_fails = false;
    EXPECT(wtime_now_reference().ns >= held_ns);
    machine.now_ns += 2 * MS;
    EXPECT(wtime_now_reference().ns == machine.now_ns);
}

static void os_clock_that_never_works_reads_zero(void)
{
    boot();
    machine.os_fails = true;
    EXPECT(wtime_seconds() == 0 && wtime_seconds() == 0);
    EXPECT(wtime_resolution() == 1);
    EXPECT(info().os_clock_failed && info().observed_resolution.ns == 0);
}

static jmp_buf vanished;
static int steps_left;

static void vanish(void)
{
    if (--steps_left == 0)
        longjmp(vanished, 1);
}

/* False once `at` is past the last step of the read. */
static bool read_and_vanish(int at)
{
    steps_left = at;
    on_step = vanish;
    if (!setjmp(vanished))
        judged_read();
    on_step = NULL;
    return steps_left == 0;
}

/* What the child of a fork sees of a thread that was in the middle of a read. */
static void fork_at_any_step_keeps_the_fast_path(void)
{
    bool more = true;

    for (int at = 1; more; at++) {
        boot();
        read_and_vanish(at);
        EXPECT(recovers(PROMISED_NS));
        boot();
        warm_up();
        /* The first generation is forked during an extension, the second during a full renewal. */
        for (int generation = 0; generation < 2; generation++) {
            wait_until_percent(101);
            more = read_and_vanish(at);
            use_up_extensions();
            EXPECT(recovers(PROMISED_NS));
            use_up_extensions();
        }
    }
}

static void time_stays_right_when_every_writer_is_lost(void)
{
    boot();
    warm_up();
    for (int i = 0; i < WRITERS; i++)
        shared.writer_taken[i] = 1;
    read_for(10 * MS, US);
    EXPECT(promise_kept());
    EXPECT(!info().counter_in_use);
}

static void others_keep_the_fast_path_during_a_renewal(void)
{
    boot();
    start_a_lease();
    use_up_extensions();
    wait_until_percent(101);
    shared.next_attempt_ns = machine.now_ns + 10 * US;

    const int64_t floor_ns = shared.floor_ns;
    const uint64_t sequence = shared.sequence;

    read_for(5 * US, 0);
    EXPECT(shared.floor_ns == floor_ns && shared.sequence == sequence);
    EXPECT(promise_kept());
}

static void pair_ties_the_counter_to_the_os_clock(void)
{
    boot();

    const wtime_pair first = wtime_now_paired();

    EXPECT(first.ticks_per_second > 2.99e9 && first.ticks_per_second < 3.01e9);
    EXPECT(llabs((int64_t)first.ticks / 3 - first.reference.ns) < 30);
    read_for(2 * SECOND, 500 * US);
    EXPECT(llabs((int64_t)wtime_now_paired().ticks_per_second - 3 * SECOND) < 100);
}

static void wtick_is_the_coarsest_of_claim_os_clock_and_counter(void)
{
    boot();
    EXPECT(wtime_resolution() == 31e-9);
    machine.os_step_ns = MS;
    EXPECT(wtime_resolution() == 31e-9);

    boot();
    machine.os_claims_ns = 4 * MS;
    EXPECT(wtime_resolution() == 4e-3 && info().observed_resolution.ns == 31);

    boot();
    machine.os_step_ns = 15600 * US;
    EXPECT(wtime_resolution() == 15.6e-3 && info().claimed_resolution.ns == 1);

    boot();
    machine.hz = 1000000;
    EXPECT(wtime_resolution() > 0.98e-6 && wtime_resolution() < 1.02e-6);
}

static void idle_gap_of_2_to_32_ticks_is_not_taken_for_none(void)
{
    boot();
    start_a_lease();
    machine.now_ns += (INT64_C(1) << 32) / 3 + 100 * US;
    judged_read();
    EXPECT(promise_kept());
}

static void counter_a_tick_behind_a_new_lease_does_not_throw_time_ahead(void)
{
    boot();
    machine.step_ticks = 1500;
    warm_up();
    use_up_extensions();
    wait_until_percent(101);
    judged_read();
    machine.counter_cost_ns = 0;
    machine.cpu_skew_ticks = current_lease().start_tick - machine_ticks() - 1;
    judge.allowed_ns = 3 * US;
    read_for(100 * US, US);
    EXPECT(judge.strayed == 0);
}

/* The CPU reads the counter, another thread renews, and only then is the sequence number loaded. */
static void unordered_read_from_before_a_new_lease_does_not_throw_time_ahead(void)
{
    for (uint64_t early_ticks = 0; early_ticks < 3000; early_ticks += 100) {
        boot();
        start_a_lease();
        use_up_extensions();
        wait_until_percent(101);
        judged_read();
        machine.early_ticks = early_ticks;
        EXPECT(wtime_now_unordered().ns <= machine.now_ns + PROMISED_NS);
        read_for(2 * MS, US);
        EXPECT(promise_kept() && shared.faults == 0);
    }
}

/* Another thread's stamp arrives by a relaxed load, which the counter's own fence does not await.
 */
static void read_waits_for_the_load_of_a_stamp_on_arm_and_power(void)
{
    boot();
    machine.needs_branch = true;
    machine.early_ticks = 600;
    for (int i = 0; i < 5000; i++) {
        machine.now_ns += 20 * US;
        judged_read();
        memory.load_is_pending = current_lease().rate != 0;
        judged_read();
        memory.load_is_pending = false;
    }
    EXPECT(promise_kept());
}

static void ordered_read_is_not_moved_up(void)
{
    boot();
    start_a_lease();
    wait_until_percent(50);
    machine.early_ticks = 30000;
    judged_read();
    EXPECT(promise_kept());
}

static void dropping_a_counter_that_ran_ahead_keeps_order(void)
{
    boot();
    start_a_lease();
    judge.allowed_ns = ONE_LEASE_NS;
    machine.epoch_tick += machine.hz / 2000;
    judged_read();
    shared.trust = DROPPED;
    set_counter(0, machine.hz);
    read_for(2 * MS, US);
    EXPECT(shared.sequence == COUNTER_OFF && promise_kept());
}

static void spare_writer_forgets_a_baseline_that_spans_a_fault(void)
{
    boot();
    shared.writer_taken[0] = 1;
    read_for(MS, 5 * US);
    shared.writer_taken[0] = 0;
    warm_up();
    judge.allowed_ns = ONE_LEASE_NS;
    machine.epoch_tick += machine.hz * 4 / 10;
    EXPECT(recovers(PROMISED_NS));
    machine.now_ns += 200 * SECOND;
    shared.writer_taken[0] = 1;
    read_for(5 * MS, US);
    EXPECT(promise_kept());
}

static void flickering_os_clock_is_not_held_against_the_counter(void)
{
    boot();
    warm_up();
    judge.allowed_ns = 2 * ONE_LEASE_NS;
    for (int i = 0; i < 200; i++) {
        machine.os_fails = true;
        wtime_now_reference();
        machine.os_fails = false;
        read_for(700 * US, 5 * US);
    }
    EXPECT(recovers(PROMISED_NS) && shared.faults == 0);
}

/* Any two leases: either the new one is refused, or nothing that the old one gave is above it. */
static void lease_is_only_followed_by_one_that_covers_it(void)
{
    const struct lease old = {
        .start_tick = 1000, .rate = UINT64_C(1) << 32, .base_ns = DAY, .due_ticks = 3200};
    uint64_t seed = 1;
    int followed = 0;

    for (int i = 0; i < 5000; i++) {
        const int64_t at = random_between(&seed, 2000, 3600);
        const struct lease asked = {
            .start_tick = old.start_tick + (uint64_t)at,
            .due_ticks = (uint32_t)random_between(&seed, 100, 3200),
            .rate = (uint64_t)random_between(&seed, INT64_C(3) << 30, INT64_C(5) << 30),
            .base_ns = DAY + at + random_between(&seed, -20, 20)};
        struct lease next = asked;

        boot();
        if (!may_follow(&next, &old))
            continue;
        followed++;
        EXPECT(next.base_ns - asked.base_ns <= 125);
        EXPECT(max64(shared.floor_ns, next.base_ns) >= end_ns(&old) ||
               (next.base_ns >= DAY + at && (uint64_t)at + next.due_ticks >= length_ticks(&old) &&
                lease_ns(&next, length_ticks(&old) - (uint64_t)at) >= end_ns(&old)));
    }
    EXPECT(followed > 1000);
}

static void stalled_renewer_cannot_replace_a_later_lease(void)
{
    boot();
    start_a_lease();

    const struct lease stale = current_lease();
    const uint64_t seen = shared.sequence;

    for (int i = 0; i < 4; i++) {
        wait_until_percent(101);
        judged_read();
        publish(1, seen, &stale);
        EXPECT(current_lease().start_tick != stale.start_tick);
    }
}

/* The first bracket has its OS reading at one end, and all later ones at the other. */
static void lopsided_brackets_cost_less_than_their_width(void)
{
    boot();
    machine.counter_cost_ns = 1;
    machine.os_cost_ns = 690;
    judged_read();
    judged_read();
    machine.counter_cost_ns = 690;
    machine.os_cost_ns = 1;
    while (!current_lease().rate)
        judged_read();
    machine.counter_cost_ns = 1;
    wait_until_percent(99);
    judged_read();
    EXPECT(judge.worst_ns < 600);
}

static void be_interrupted(void)
{
    machine.now_ns += --steps_left == 0 ? 900 : 0;
}

static void one_interrupt_does_not_widen_a_bracket(void)
{
    struct bracket bracket;

    boot();
    on_step = be_interrupted;
    for (int at = 1; at < 20; at++) {
        steps_left = at;
        EXPECT(wtimep_bracket(&bracket) == FOUND_SOUND && bracket.uncertainty_ns < 150);
    }
}

static void jump_within_the_first_interval_never_passes_for_the_rate(void)
{
    struct baseline baseline = {0};

    boot();
    wtimep_baseline_add(&baseline);
    machine.now_ns += 200 * US;
    machine.epoch_tick += 200000;
    EXPECT(wtimep_baseline_add(&baseline) == FOUND_TOO_SOON);
    EXPECT(wtimep_baseline_add(&baseline) == FOUND_TOO_SOON);
    machine.now_ns += 10 * US;
    EXPECT(wtimep_baseline_add(&baseline) == FOUND_FAULT);
}

static void raise_the_floor_meanwhile(void)
{
    if (--steps_left == 0)
        raise_to(&shared.floor_ns, 2);
}

static void stalled_caller_cannot_lower_the_floor(void)
{
    for (int at = 1; at <= 2; at++) {
        boot();
        steps_left = at;
        on_step = raise_the_floor_meanwhile;
        EXPECT(raise_to(&shared.floor_ns, 1) == 2 && shared.floor_ns == 2);
    }
}

int main(void)
{
    RUN(first_lease_comes_within_200_us);
    RUN(long_uptimes_do_not_overflow);
    RUN(renewal_gives_no_jump_and_does_not_wander);
    RUN(wandering_rate_is_followed_without_a_fault);
    RUN(drifting_counter_never_steps_back_at_a_renewal);
    RUN(fault_is_counted_and_the_counter_comes_back);
    RUN(rare_faults_never_drop_the_counter);
    RUN(jump_back_inside_the_lease_is_mended_when_it_ends);
    RUN(counter_that_returns_to_a_closed_lease_is_not_believed);
    RUN(cpus_whose_counters_differ_drop_the_counter);
    RUN(cpus_that_differ_by_microseconds_drop_the_counter_too);
    RUN(counter_that_is_no_clock_is_dropped);
    RUN(distrusted_counter_is_never_read);
    RUN(slow_os_clock_is_used_as_it_is);
    RUN(time_stands_still_while_the_os_clock_fails);
    RUN(short_failure_of_the_os_clock_does_not_turn_time_back);
    RUN(os_clock_that_never_works_reads_zero);
    RUN(fork_at_any_step_keeps_the_fast_path);
    RUN(time_stays_right_when_every_writer_is_lost);
    RUN(others_keep_the_fast_path_during_a_renewal);
    RUN(pair_ties_the_counter_to_the_os_clock);
    RUN(wtick_is_the_coarsest_of_claim_os_clock_and_counter);
    RUN(idle_gap_of_2_to_32_ticks_is_not_taken_for_none);
    RUN(counter_a_tick_behind_a_new_lease_does_not_throw_time_ahead);
    RUN(unordered_read_from_before_a_new_lease_does_not_throw_time_ahead);
    RUN(read_waits_for_the_load_of_a_stamp_on_arm_and_power);
    RUN(ordered_read_is_not_moved_up);
    RUN(dropping_a_counter_that_ran_ahead_keeps_order);
    RUN(spare_writer_forgets_a_baseline_that_spans_a_fault);
    RUN(flickering_os_clock_is_not_held_against_the_counter);
    RUN(lease_is_only_followed_by_one_that_covers_it);
    RUN(stalled_renewer_cannot_replace_a_later_lease);
    RUN(stalled_caller_cannot_lower_the_floor);
    RUN(lopsided_brackets_cost_less_than_their_width);
    RUN(one_interrupt_does_not_widen_a_bracket);
    RUN(jump_within_the_first_interval_never_passes_for_the_rate);
    return expect_finish();
}
