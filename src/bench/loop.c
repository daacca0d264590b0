/* The loop decides when the warm-up is over, how many passes make a sample, and when to stop. It
 * reads the clock twice between samples, so that its own work is in neither. */
#include "private_config.h"

#include <errno.h>
#include <math.h>

#include "base/warn.h"
#include "run.h"

#define DEFAULT_PRECISION 0.01
#define WARM_UP_S 0.002
#define MIN_RUN_S 0.015   /* so that a disturbance of a millisecond spoils few blocks */
#define MIN_SAMPLE_S 4e-6 /* long against a read, yet most such samples meet no interrupt */
#define MAX_SAMPLE_S 2e-4 /* most longer ones would be interrupted on a busy machine */
#define EMPTY_S 0.8e-9    /* an empty loop takes one cycle or two, depending on its address */
#define INLINE_MARGIN 1.3 /* on a CPU where the measured empty loop is slower than that */
#define CALL_MARGIN 2.5   /* Fortran's call into a shared library costs up to twice ours */

enum { MAX_BATCH = 1 << 30, MAX_GROWTH = 16, COST_TRIES = 9, READS = 100, EMPTY_PASSES = 8192 };

_Static_assert(sizeof(struct run) <= sizeof((wtime_bench *)0)->state_, "the state must fit");

static int count_down(int *passes_left)
{
    return --*passes_left > 0;
}

static void read_clock(int passes)
{
    while (count_down(&passes))
        wtime_now();
}

static void pass_inline(int passes)
{
    while (count_down(&passes))
        wtime_bench_keep(&passes);
}

static void pass_by_call(int passes)
{
    for (int (*volatile next)(int *) = count_down; next(&passes);)
        continue;
}

/* The cost of one pass of `loop`. The fastest try counts, since it was disturbed least. */
static double cost_s(void (*loop)(int passes), int passes)
{
    double least_s = INFINITY;

    for (int i = 0; i < COST_TRIES; i++) {
        const wtime_instant start = wtime_now();

        loop(passes);
        least_s = smaller(least_s, seconds_between(start, wtime_now()));
    }
    return least_s / passes;
}

static void drop_samples(wtime_bench *bench, struct run *run, wtime_instant now)
{
    bench->late = run->samples.count = run->next_update = 0;
    run->sync_error_s = 0;
    run->first = now;
}

bool wtimep_bench_begin(wtime_bench *bench, wtime_instant now, bool may_warn)
{
    struct run *run = (struct run *)bench->state_;

    drop_samples(bench, run, now);
    wtimep_statistics_summarize(&run->samples, bench);
    bench->batch = bench->settled = bench->optimized_away = bench->oversubscribed = 0;
    run->is_running = run->precision >= 0 && run->precision < 1 && run->limit_s >= 0;
    bench->error = run->is_running ? 0 : EINVAL;
    if (!run->is_running && may_warn)
        wtimep_warn("a benchmark was not run: its precision must be a fraction below 1, such as "
                    "0.01, and neither that nor its max_seconds may be negative");
    run->precision = run->precision > 0 ? run->precision : DEFAULT_PRECISION;
    run->limit_s = run->limit_s > 0 ? run->limit_s : 1;
    run->is_warm = false;
    run->batch = 1;
    run->empty_s = 0;
    run->read_s = cost_s(read_clock, READS);
    run->deadline = wtime_instant_add(now, wtime_span_from_s(smaller(WARM_UP_S, run->limit_s)));
    return run->is_running;
}

/* Returns whether the median is known as well as was asked. A pass across ranks cannot be batched,
 * so there the clock's error is allowed on top, and a step for the scatter that it causes. */
static bool update_result(wtime_bench *bench, struct run *run)
{
    const double error_s = run->step_s / run->batch + run->sync_error_s;
    const double allowed_s = run->is_across_ranks ? error_s + run->step_s : 0;

    wtimep_statistics_summarize(&run->samples, bench);
    bench->batch = run->batch;
    if (bench->samples == 0)
        return false;
    bench->low = larger(0, bench->low - error_s);
    bench->high += error_s;
    bench->optimized_away = bench->median + error_s < run->empty_s;
    return larger(bench->median - bench->low, bench->high - bench->median) <=
           run->precision * bench->median + allowed_s;
}

/* A sample should be so long that the clock's step uses up only a quarter of the precision, yet so
 * short that BLOCKS samples fit in the time limit. Only a coarse clock may make it longer than
 * MAX_SAMPLE_S, for the default precision. Returns whether the batch has grown. */
static bool grow_batch(const wtime_bench *bench, struct run *run)
{
    const double wanted_s = larger(MIN_SAMPLE_S, 4 * run->step_s / run->precision);
    const double longest_s = larger(MAX_SAMPLE_S, 4 * run->step_s / DEFAULT_PRECISION);
    const double allowed_s = smaller(longest_s, run->limit_s / BLOCKS);
    const double growth = smaller(wanted_s, allowed_s) / (bench->median * run->batch + run->step_s);

    if (run->is_across_ranks || bench->samples < MIN_SAMPLES || growth < 1.25 ||
        run->batch == MAX_BATCH)
        return false;
    run->batch = (int)smaller(MAX_BATCH, run->batch * smaller(growth, MAX_GROWTH) + 1);
    return true;
}

/* The loop does not settle on a sample that is far from the median. The body may have changed, as
 * when a program has left one loop early and begun another on the same bench. */
static bool is_typical(const wtime_bench *bench, double pass_s)
{
    return pass_s >= bench->low / 2 && pass_s <= 2 * bench->high;
}

bool wtimep_bench_add(wtime_bench *bench, double seconds, bool was_late, wtime_instant now)
{
    struct run *run = (struct run *)bench->state_;
    const double pass_s = larger(0, seconds) / run->batch;

    if (was_late)
        bench->late++;
    else
        wtimep_statistics_add(&run->samples, pass_s);

    /* The deadline allows for one step of the clock. If every pass so far began late, the run goes
     * on for up to MIN_SAMPLES passes, so that a long body still gets a result. */
    const int64_t count = run->samples.count;
    const bool is_time_up = seconds_between(now, run->deadline) <= run->step_s &&
                            (count > 0 || bench->late >= MIN_SAMPLES || !run->is_warm);

    if (!is_time_up && count < run->next_update)
        return true;
    run->next_update = count + count / 4 + 1; /* ever more rarely, since it disturbs the caches */

    const bool is_narrow = update_result(bench, run);
    const bool is_steady = was_late || is_typical(bench, pass_s);
    const bool has_enough = count >= BLOCKS && seconds_between(run->first, now) >= MIN_RUN_S;

    if (is_time_up && !run->is_warm) {
        run->is_warm = true;
        run->deadline = wtime_instant_add(now, wtime_span_from_s(run->limit_s));
        drop_samples(bench, run, now);
    } else if (!is_time_up && grow_batch(bench, run)) {
        drop_samples(bench, run, now);
    } else if (is_time_up || (has_enough && is_steady && (is_narrow || bench->optimized_away))) {
        bench->settled = is_narrow && is_steady;
        run->is_running = false;
    }
    return run->is_running;
}

int wtime_bench_advance_(wtime_bench *bench, int each_pass_is_a_call)
{
    const wtime_instant now = wtime_now();
    struct run *run = (struct run *)bench->state_;

    if (run->is_running) {
        wtimep_bench_add(bench, seconds_between(run->opened, now) - run->read_s, false, now);
    } else {
        /* The loop's own cost overlaps with the body, so it is not subtracted. */
        const double empty_s = each_pass_is_a_call
                                   ? CALL_MARGIN * cost_s(pass_by_call, EMPTY_PASSES)
                                   : INLINE_MARGIN * cost_s(pass_inline, EMPTY_PASSES);

        run->is_across_ranks = false;
        run->precision = bench->precision;
        run->limit_s = bench->max_seconds;
        run->step_s = wtime_resolution();
        wtimep_bench_begin(bench, wtime_now(), true);
        run->empty_s = larger(EMPTY_S, empty_s);
    }
    run->opened = wtime_now();
    return run->is_running ? run->batch : 0;
}

double wtime_bench_seconds(const wtime_bench *bench)
{
    return bench->samples > 0 ? bench->median : NAN;
}
