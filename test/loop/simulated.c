/* The loop on an injected clock, where the true time of the body is known. */
#include "bench/loop.c"
#include "bench/statistics.c"

#include <stdlib.h>

#include "expect.h"
#include "random.h"

enum { READ_NS = 25 };

static uint64_t seed;
static double true_ns, clock_rate, step_ns;
static int warnings;

wtime_instant wtime_now(void)
{
    true_ns += READ_NS;
    return (wtime_instant){(int64_t)(floor(true_ns * clock_rate / step_ns) * step_ns)};
}

double wtime_resolution(void)
{
    return step_ns / 1e9;
}

void wtimep_warn(const char *format, ...)
{
    warnings += strstr(format, "precision") != NULL;
}

static void set_clock(double step)
{
    true_ns = 1e9;
    clock_rate = 1;
    step_ns = step;
}

static double uniform(double low, double high)
{
    return low + (high - low) * (double)(random_next(&seed) >> 11) / 9007199254740992.0;
}

static double log_uniform(double low, double high)
{
    return exp(uniform(log(low), log(high)));
}

/* Nearly normal, with a standard deviation of 1. */
static double noise(void)
{
    return uniform(-1, 1) + uniform(-1, 1) + uniform(-1, 1);
}

static bool is_near(double seconds, double ns, double share)
{
    return fabs(seconds * 1e9 - ns) <= share * ns;
}

static bool interval_holds(const wtime_bench *bench, double ns)
{
    return bench->low * 1e9 <= ns && ns <= bench->high * 1e9;
}

/* Runs a body that always takes `pass_ns`, a batch at a time, and returns the seconds it took. */
static double run_steady(wtime_bench *bench, double pass_ns)
{
    const double start_ns = true_ns;

    for (int passes; (passes = wtime_bench_advance_(bench, 0)) > 0;)
        true_ns += passes * pass_ns;
    return (true_ns - start_ns) / 1e9;
}

/* A body whose median time is `pass_ns`. Its samples are skewed, its speed drifts about that
 * median, and interrupts hit up to 3% of the samples. The clock is off rate too. */
static void run_disturbed(wtime_bench *bench, double pass_ns)
{
    const double jitter = log_uniform(0.001, 0.2), drift_size = log_uniform(0.001, 0.05);
    const double drift_lasts_ns = log_uniform(1e5, 5e6);
    double drift = noise();

    clock_rate = 1 + uniform(-1e-4, 1e-4);
    for (int passes; (passes = wtime_bench_advance_(bench, 0)) > 0;) {
        const double ns = passes * pass_ns, memory = exp(-ns / drift_lasts_ns);

        drift = memory * drift + sqrt(1 - memory * memory) * noise();
        true_ns += ns * exp(jitter * noise() + drift_size * drift);
        if (uniform(0, 1) < fmin(0.03, ns / 1e6))
            true_ns += log_uniform(2e3, 4e6);
    }
}

static void interval_holds_the_true_median_in_900_of_1000_runs(void)
{
    static const double steps_ns[] = {1, 10, 100, 1000, 1e6};
    int held = 0, settled = 0, settled_and_held = 0;

    for (int i = 0; i < 1000; i++) {
        seed = (uint64_t)i;

        const double pass_ns = log_uniform(1, 1e8);
        wtime_bench bench = {.max_seconds = fmax(0.1, 100 * pass_ns / 1e9)};

        set_clock(steps_ns[i % 5]);
        run_disturbed(&bench, pass_ns);
        EXPECT(bench.high < INFINITY);
        EXPECT(!bench.settled || bench.high - bench.low <= 0.02 * bench.median);
        held += interval_holds(&bench, pass_ns);
        settled += bench.settled;
        settled_and_held += bench.settled && interval_holds(&bench, pass_ns);
    }
    printf("# held in %d of 1000 runs, and in %d of the %d that settled\n", held, settled_and_held,
           settled);
    EXPECT(held >= 900);
    /* Wide intervals must not be what passes this test. */
    EXPECT(settled >= 400 && settled_and_held >= 0.9 * settled);
}

static void bodies_from_a_nanosecond_to_minutes_read_right_on_any_step(void)
{
    static const double steps_ns[] = {1, 10, 100, 1000, 15625000};

    for (int i = 0; i < 5; i++) {
        for (int power = 0; power <= 11; power++) {
            const double pass_ns = 1.234 * pow(10, power);
            wtime_bench bench = {0};

            set_clock(steps_ns[i]);

            const double took_s = run_steady(&bench, pass_ns);

            EXPECT(interval_holds(&bench, pass_ns) && !bench.optimized_away);
            EXPECT(took_s < 1.2 + 2 * pass_ns / 1e9);
            if (step_ns > 1000) {
                EXPECT(!bench.settled && bench.samples > 0);
                continue;
            }
            EXPECT(is_near(wtime_bench_seconds(&bench), pass_ns, 0.004));
            EXPECT(bench.settled == (pass_ns < 1e9));
            EXPECT(pass_ns > 1e6 || took_s < 0.03);
        }
    }
}

static void clocks_cost_is_taken_off_short_samples(void)
{
    wtime_bench bench = {0};

    set_clock(1);
    run_steady(&bench, 10);
    EXPECT(bench.batch >= 300 && bench.batch <= 500);
    EXPECT(is_near(bench.median, 10, 0.0005));
}

static void slow_first_pass_is_in_no_figure(void)
{
    wtime_bench bench = {0};

    set_clock(1);
    for (int64_t pass = 0; wtime_bench_next(&bench); pass++)
        true_ns += pass == 0 ? 5e9 : 100;
    EXPECT(bench.settled && bench.batch > 1);
    EXPECT(is_near(bench.mean, 100, 0.001) && is_near(bench.p99, 100, 0.001));
}

static void rare_cost_shows_in_the_mean_and_the_percentile(void)
{
    wtime_bench bench = {0};

    set_clock(1);
    for (int64_t pass = 1; wtime_bench_next(&bench); pass++)
        true_ns += pass % 1000 ? 100 : 100100;
    EXPECT(is_near(bench.median, 100, 0.001) && is_near(bench.min, 100, 0.001));
    EXPECT(is_near(bench.mean, 200, 0.01) && bench.p99 > 1000e-9);
}

/* The times are spread evenly from 10 to 20 us, but for a first stretch that has no slow ones. */
static void figures_stay_right_for_many_more_samples_than_are_kept(void)
{
    wtime_bench bench = {.precision = 0.001, .max_seconds = 3};
    const double start_ns = (set_clock(1), true_ns);

    seed = 1;
    while (wtime_bench_next(&bench))
        true_ns += true_ns < start_ns + 5e7 ? uniform(14e3, 16e3) : uniform(10e3, 20e3);
    EXPECT(bench.samples > 100 * (int64_t)RESERVOIR_SIZE);
    EXPECT(interval_holds(&bench, 15e3) && bench.high - bench.low < 0.02 * bench.median);
    EXPECT(is_near(bench.min, 10e3, 0.001) && is_near(bench.mean, 15e3, 0.005));
    EXPECT(is_near(bench.p99, 19.9e3, 0.005));
}

static void body_that_keeps_slowing_runs_out_of_time_unsettled(void)
{
    wtime_bench bench = {.max_seconds = 0.2};
    const double start_ns = (set_clock(1), true_ns);

    while (wtime_bench_next(&bench))
        true_ns += 1e4 + (true_ns - start_ns) / 1e4;
    EXPECT(!bench.settled && is_near((true_ns - start_ns) / 1e9, 0.2e9, 0.02));
}

static void finer_precision_is_reached_with_more_samples(void)
{
    wtime_bench rough = {.precision = 0.05}, fine = {.precision = 0.005};

    set_clock(1);
    seed = 1;
    while (wtime_bench_next(&rough))
        true_ns += 1e5 * exp(0.05 * noise());
    while (wtime_bench_next(&fine))
        true_ns += 1e5 * exp(0.05 * noise());
    EXPECT(rough.settled && fine.settled && fine.samples > 2 * rough.samples);
    EXPECT(fine.high - fine.low <= 0.01 * fine.median);
}

static void body_that_takes_no_time_is_named_soon(void)
{
    for (int i = 0; i < 2; i++) {
        wtime_bench bench = {0};

        set_clock(10);
        EXPECT(run_steady(&bench, i * 0.3) < 0.03 && bench.optimized_away);
    }
}

static void leaving_early_gives_an_unsettled_result_or_none(void)
{
    set_clock(1);
    for (int passes = 0; passes < 5000; passes = 3 * passes + 1) {
        wtime_bench bench = {0};

        EXPECT(__builtin_isnan(wtime_bench_seconds(&bench)));
        for (int pass = 0; wtime_bench_next(&bench) && pass < passes; pass++)
            true_ns += 2000;
        EXPECT(!bench.settled);
        EXPECT(passes ? is_near(wtime_bench_seconds(&bench), 2000, 0.001)
                      : __builtin_isnan(bench.median));
    }
}

static void loop_after_an_early_exit_never_settles_on_the_old_body(void)
{
    set_clock(1);
    for (int passes = 3000; passes < 16000; passes += 1000) {
        for (int factor = 5; factor <= 500; factor *= 10) {
            wtime_bench bench = {0};

            for (int pass = 0; wtime_bench_next(&bench) && pass < passes; pass++)
                true_ns += 1000;
            while (wtime_bench_next(&bench))
                true_ns += 1000 * factor;
            EXPECT(!bench.settled || is_near(bench.median, 1000 * factor, 0.01));
        }
    }
}

static void samples_stay_short_whatever_the_precision(void)
{
    wtime_bench bench = {.precision = 1e-9};

    set_clock(30);
    run_steady(&bench, 1000);
    EXPECT(!bench.settled && interval_holds(&bench, 1000) && bench.batch <= 250);
}

static void finished_bench_measures_afresh(void)
{
    wtime_bench bench = {0};

    set_clock(1);
    run_steady(&bench, 0);
    run_steady(&bench, 1e5);
    EXPECT(bench.settled && !bench.optimized_away && bench.batch == 1);
    EXPECT(is_near(bench.min, 1e5, 0.001) && is_near(bench.mean, 1e5, 0.001));
}

static void clock_that_stands_still_hangs_nothing(void)
{
    wtime_bench bench = {0};

    set_clock(1e9);
    clock_rate = 0;
    run_steady(&bench, 1000);
    EXPECT(!bench.settled && !bench.optimized_away && interval_holds(&bench, 1000));
}

static void bad_setting_is_named_and_runs_no_pass(void)
{
    const double settings[][2] = {{-0.01, 0}, {1, 0}, {5, 0}, {NAN, 0}, {0, -1}, {0, NAN}};

    set_clock(1);
    for (int i = 0; i < 6; i++) {
        wtime_bench bench = {.precision = settings[i][0], .max_seconds = settings[i][1]};

        warnings = 0;
        EXPECT(!wtime_bench_next(&bench) && bench.error == EINVAL && warnings == 1);
        EXPECT(__builtin_isnan(wtime_bench_seconds(&bench)));
        bench.precision = 0;
        bench.max_seconds = INFINITY;
        run_steady(&bench, 1000);
        EXPECT(bench.settled && bench.error == 0);
    }
}

int main(void)
{
    RUN(interval_holds_the_true_median_in_900_of_1000_runs);
    RUN(bodies_from_a_nanosecond_to_minutes_read_right_on_any_step);
    RUN(clocks_cost_is_taken_off_short_samples);
    RUN(slow_first_pass_is_in_no_figure);
    RUN(rare_cost_shows_in_the_mean_and_the_percentile);
    RUN(figures_stay_right_for_many_more_samples_than_are_kept);
    RUN(body_that_keeps_slowing_runs_out_of_time_unsettled);
    RUN(finer_precision_is_reached_with_more_samples);
    RUN(body_that_takes_no_time_is_named_soon);
    RUN(leaving_early_gives_an_unsettled_result_or_none);
    RUN(loop_after_an_early_exit_never_settles_on_the_old_body);
    RUN(samples_stay_short_whatever_the_precision);
    RUN(finished_bench_measures_afresh);
    RUN(clock_that_stands_still_hangs_nothing);
    RUN(bad_setting_is_named_and_runs_no_pass);
    return expect_finish();
}
