/* When the copies are made, and that the program is not blamed for the time that they take. */
#include "private_config.h"

#include <stdlib.h>

#include "analysis/job.h"
#include "expect.h"
#include "regions/copy_schedule.h"

static const int64_t SECOND = 1000000000, DAY = 86400 * INT64_C(1000000000);

/* Makes the copies of a run, each of which takes `copy_ns`. Returns the age at the last one. */
static int64_t run_copies(struct copy_schedule *schedule, int64_t copy_ns, int64_t run_ns)
{
    int64_t age_ns = 0;

    while (wtimep_next_copy_ns(schedule, age_ns) <= run_ns) {
        age_ns = wtimep_next_copy_ns(schedule, age_ns);
        schedule->copies++;
        schedule->spent_ns += copy_ns;
    }
    return age_ns;
}

static void quick_copies_come_after_doubling_times_and_then_every_45_s(void)
{
    struct copy_schedule schedule = wtimep_read_copy_schedule();

    EXPECT(run_copies(&schedule, MS, 100 * SECOND) == 64 * SECOND && schedule.copies == 7);
    EXPECT(run_copies(&schedule, MS, DAY) > DAY - 45 * SECOND);
    EXPECT(wtimep_next_copy_ns(&schedule, 64 * SECOND) == 109 * SECOND);
}

static void slow_copies_take_a_ten_thousandth_of_the_run_and_stay_in_step(void)
{
    for (int64_t copy_ns = 5 * (int64_t)MS; copy_ns < SECOND; copy_ns *= 3) {
        struct copy_schedule schedule = wtimep_read_copy_schedule();
        const int64_t last_ns = run_copies(&schedule, copy_ns, DAY);

        EXPECT(schedule.spent_ns <= DAY / 10000 + copy_ns + SECOND / 10);
        EXPECT(DAY - last_ns < 20000 * copy_ns && (last_ns - 64 * SECOND) % (90 * SECOND) == 0);
    }
}

static void interval_that_the_user_chose_is_kept(void)
{
    setenv("WTIME_REPORT_INTERVAL", "1s", 1);

    struct copy_schedule schedule = wtimep_read_copy_schedule();

    EXPECT(run_copies(&schedule, SECOND / 5, 100 * SECOND) && schedule.copies == 100);
}

/* In a balanced job, rank 1 is held up three times for 0.2 s. */
static size_t count_late_ranks(int64_t step_ns, bool is_our_pause)
{
    struct sim sim = sim_start(2);

    for (int step = 0; step < 40; step++) {
        struct sim_rank *held = sim.ranks[1];

        if (step && step % 10 == 0) {
            held->now_ns += SECOND / 5;
            if (is_our_pause)
                wtimep_sample_own_pause(&held->lane, SECOND / 5);
        }
        sim.ranks[0]->now_ns += step_ns;
        held->now_ns += step_ns;
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }

    struct findings findings = sim_findings(&sim);
    const size_t count = findings.late_count;

    sim_free(&sim, &findings);
    return count;
}

static void rank_is_not_late_for_a_pause_of_ours(void)
{
    for (int64_t step_ns = 5 * (int64_t)MS; step_ns < SECOND; step_ns *= 10) {
        EXPECT(count_late_ranks(step_ns, false) == 1);
        EXPECT(count_late_ranks(step_ns, true) == 0);
    }
}

int main(void)
{
    unsetenv("WTIME_REPORT_INTERVAL");
    RUN(quick_copies_come_after_doubling_times_and_then_every_45_s);
    RUN(slow_copies_take_a_ten_thousandth_of_the_run_and_stay_in_step);
    RUN(interval_that_the_user_chose_is_kept);
    RUN(rank_is_not_late_for_a_pause_of_ours);
    return expect_finish();
}
