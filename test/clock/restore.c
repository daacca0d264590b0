/* The OS clock's origin moves back, as when a checkpoint is restored on a node with less uptime. */
#include "machine.h"

/* Time resumes up to two periods of the high-water mark ahead. */
#define RESUMES_WITHIN_NS (2100 * US)

static int steps_until_restore, steps_until_handler;
static int64_t step_ns;

static void restore(void)
{
    machine.os_behind_ns += step_ns;
    set_counter(0, machine.hz);
}

static void interfere(void)
{
    if (--steps_until_restore == 0)
        restore();
    if (--steps_until_handler == 0)
        judged_read();
}

static void boot_and_warm_up(bool has_counter)
{
    boot();
    machine.distrust = has_counter ? NULL : "no counter";
    warm_up();
    judge.allowed_ns = RESUMES_WITHIN_NS;
}

static bool measures_an_interval(void)
{
    const int64_t from_ns = judged_read(), true_from_ns = machine.now_ns;

    read_for(5 * MS, 100 * US);

    const int64_t to_ns = judged_read();

    return llabs(to_ns - from_ns - (machine.now_ns - true_from_ns)) <= 2 * PROMISED_NS;
}

static void time_carries_on_after_any_number_of_restores(void)
{
    const int64_t steps_ns[] = {110 * MS, SECOND, 100 * SECOND, DAY / 2, 200 * MS};

    for (int has_counter = 0; has_counter < 2; has_counter++) {
        boot_and_warm_up(has_counter);
        for (int i = 0; i < 5; i++, judge.allowed_ns += RESUMES_WITHIN_NS) {
            step_ns = steps_ns[i];
            restore();
            read_for(2 * MS, 5 * US);
            EXPECT(measures_an_interval());
        }
        EXPECT(recovers(judge.allowed_ns) == has_counter);
        EXPECT(promise_kept());
    }
}

/* The restore comes at any step of a read, and another read interrupts that one at any step. */
static void restore_inside_two_reads_is_added_once(void)
{
    step_ns = 100 * SECOND;
    for (int has_counter = 0; has_counter < 2; has_counter++)
        for (int restore_at = 1; restore_at < 30; restore_at++)
            for (int handler_at = 1; handler_at < 40; handler_at++) {
                boot_and_warm_up(has_counter);
                machine.now_ns += MS;
                judge.allowed_ns += ONE_LEASE_NS;
                steps_until_restore = restore_at;
                steps_until_handler = handler_at;
                on_step = interfere;
                read_for(3 * MS, 20 * US);
                EXPECT(measures_an_interval() && promise_kept());
            }
}

/* The read that is frozen has seen 90 ms that the handler, which resumes time, knows nothing of. */
static void reading_from_before_a_restore_does_not_overtake_later_ones(void)
{
    step_ns = 100 * SECOND;
    for (int at = 1; at < 12; at++) {
        boot_and_warm_up(false);
        machine.now_ns += 90 * MS;
        judge.allowed_ns = 91 * MS;
        steps_until_restore = steps_until_handler = at;
        on_step = interfere;
        read_for(MS, 20 * US);
        EXPECT(promise_kept());
    }
}

static void be_preempted(void)
{
    if (--steps_until_handler == 0) {
        machine.now_ns += SECOND;
        judged_read();
    }
}

static void old_reading_of_a_preempted_thread_is_no_step(void)
{
    for (int at = 1; at < 10; at++) {
        boot_and_warm_up(false);
        steps_until_handler = at;
        on_step = be_preempted;
        judged_read();
        EXPECT(restored_periods == 0 && promise_kept());
    }
}

static void spoil_one_reading(void)
{
    if (machine.os_reads > 0)
        machine.os_behind_ns = 0;
}

static void one_bad_reading_does_not_move_time(void)
{
    boot_and_warm_up(false);
    judge.allowed_ns = 0;
    machine.os_reads = 0;
    machine.os_behind_ns = 100 * SECOND;
    on_step = spoil_one_reading;
    read_for(MS, 5 * US);
    EXPECT(promise_kept());
}

static void os_clock_that_differs_between_cpus_does_not_run_away(void)
{
    boot_and_warm_up(false);
    judge.allowed_ns = 50 * MS;
    for (int turn = 0; turn < 100; turn++) {
        machine.os_behind_ns = turn % 2 ? 50 * MS : 0;
        read_for(MS, 5 * US);
    }
    EXPECT(judge.strayed == 0);
}

static void counter_keeps_order_across_a_small_step(void)
{
    boot_and_warm_up(true);
    judge.allowed_ns = 50 * MS + PROMISED_NS;
    machine.os_behind_ns = 50 * MS;
    read_for(60 * MS, 5 * US);
    EXPECT(measures_an_interval() && recovers(judge.allowed_ns));
}

int main(void)
{
    RUN(time_carries_on_after_any_number_of_restores);
    RUN(restore_inside_two_reads_is_added_once);
    RUN(reading_from_before_a_restore_does_not_overtake_later_ones);
    RUN(old_reading_of_a_preempted_thread_is_no_step);
    RUN(one_bad_reading_does_not_move_time);
    RUN(os_clock_that_differs_between_cpus_does_not_run_away);
    RUN(counter_keeps_order_across_a_small_step);
    return expect_finish();
}
