/* The benchmark loop across ranks. After each pass, one reduction gives all ranks the same figures,
 * from which each comes to the same result and the same decisions. */
#include "private_config.h"

#include <stdatomic.h>

#include "api.h"
#include "base/warn.h"
#include "bench/run.h"

#define OVERSUBSCRIBED_LIMIT_S 0.05 /* such ranks cannot all be running at the start of a pass */
#define QUIET_FACTOR 1.25           /* times the median: nearly every pass has ended by then */

enum { RESYNC_NS = 1000000, MIN_RESYNC_INTERVAL_NS = 50 * RESYNC_NS, UNUSED_TAG = 9 };

/* What the ranks reduce between two passes. It is the same whether a rank begins a measurement or
 * ends a pass, since a program may have zeroed the bench on some ranks only. */
enum { IS_NEW, END, PRECISION, LIMIT, STEP, OVERSUBSCRIBED, LATE, CLOCK_ERROR, RESYNC, FIGURES };

struct __attribute__((may_alias)) ranks_run {
    struct run run;
    struct start_history starts;
    bool was_late; /* this rank, in the present pass */
};

_Static_assert(sizeof(struct ranks_run) <= sizeof((wtime_bench *)0)->state_, "the state must fit");

/* How far the counter is from the OS clock. wtime_mpi_bound() allows 1 us for that, which would
 * hide any latency within a node, so here it is measured. */
static int64_t counter_error_ns(void)
{
    const wtime_instant before = wtime_now(), reference = wtime_now_reference();
    const wtime_instant after = wtime_now();

    return max64(0, max64(before.ns - reference.ns, reference.ns - after.ns));
}

/* A message of ours would slow a rank that is still in the body, so a rank that ends early waits.
 * It waits for a message that never comes, since its own sends may progress only inside MPI. */
static int keep_quiet(const wtime_bench *bench, const struct run *run, wtime_mpi_clock *clock)
{
    if (bench->oversubscribed || run->samples.count < MIN_SAMPLES)
        return MPI_SUCCESS;

    const double left_s =
        QUIET_FACTOR * bench->median - seconds_between(run->opened, wtime_mpi_now(clock));
    const int64_t deadline_ns = wtime_now_reference().ns + wtime_span_from_s(left_s).ns;
    mpi_slot request;
    int error =
        wtimep_mpi.Irecv(NULL, 0, wtimep_mpi.byte, clock->rank, UNUSED_TAG, clock->all, &request);

    if (!error)
        error = wtimep_mpi_wait(clock, &request, deadline_ns);
    return error == WAIT_TIMED_OUT ? MPI_SUCCESS : error;
}

/* All ranks use the settings of rank 0, and the step of the coarsest clock. */
static int agree(const wtime_bench *bench, const struct ranks_run *self, wtime_mpi_clock *clock,
                 wtime_instant end, int64_t most[FIGURES])
{
    const struct run *run = &self->run;
    const int64_t age_ns = wtime_diff(clock->model.epoch, wtime_now()).ns;
    const int64_t drift_ns = (int64_t)(clock->model.error_growth * (double)age_ns);

    most[IS_NEW] = !run->is_running;
    most[END] = end.ns - wtime_span_from_s(run->read_s).ns;
    most[PRECISION] = most[LIMIT] = INT64_MIN;
    if (clock->rank == 0) {
        memcpy(&most[PRECISION], &bench->precision, sizeof(double));
        memcpy(&most[LIMIT], &bench->max_seconds, sizeof(double));
    }
    most[STEP] = wtime_span_from_s(wtime_resolution()).ns;
    most[OVERSUBSCRIBED] = clock->is_oversubscribed;
    most[LATE] = self->was_late;
    most[CLOCK_ERROR] = clock->model.error.ns + drift_ns + counter_error_ns();
    /* A resync is worth its time once drift may have doubled the model's error. */
    most[RESYNC] = drift_ns > clock->model.error.ns && age_ns > MIN_RESYNC_INTERVAL_NS;

    const int error = run->is_running ? keep_quiet(bench, run, clock) : MPI_SUCCESS;

    return first_error(error, wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, most, FIGURES));
}

static int begin(wtime_bench *bench, struct ranks_run *self, const wtime_mpi_clock *clock,
                 const int64_t most[FIGURES])
{
    struct run *run = &self->run;

    memcpy(&run->precision, &most[PRECISION], sizeof(double));
    memcpy(&run->limit_s, &most[LIMIT], sizeof(double));
    run->step_s = (double)most[STEP] / 1e9;
    run->is_across_ranks = true;
    self->starts = (struct start_history){0};
    if (!wtimep_bench_begin(bench, (wtime_instant){most[END]}, clock->rank == 0))
        return MPI_ERR_ARG;
    bench->oversubscribed = most[OVERSUBSCRIBED] != 0;
    if (bench->oversubscribed)
        run->limit_s = smaller(run->limit_s, OVERSUBSCRIBED_LIMIT_S);
    return MPI_SUCCESS;
}

static int end_pass(wtime_bench *bench, struct run *run, wtime_mpi_clock *clock,
                    const int64_t most[FIGURES])
{
    const wtime_instant end = {most[END]};

    /* One rank's clock may be ahead by this much, and another's behind. */
    run->sync_error_s = larger(run->sync_error_s, 2 * (double)most[CLOCK_ERROR] / 1e9);
    if (wtimep_bench_add(bench, seconds_between(run->opened, end), most[LATE], end) && most[RESYNC])
        return wtimep_mpi_resync(clock, wtime_span_from_ns(RESYNC_NS));
    return MPI_SUCCESS;
}

int wtime_mpi_bench_next(wtime_bench *bench, wtime_mpi_clock *clock)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    const wtime_instant end = clock ? wtime_mpi_now(clock) : (wtime_instant){0};
    struct ranks_run *self = (struct ranks_run *)bench->state_;
    struct run *run = &self->run;
    int64_t most[FIGURES];
    int error = wtimep_api_unusable(clock);

    if (!error)
        error = agree(bench, self, clock, end, most);
    if (!error)
        error = most[IS_NEW] ? begin(bench, self, clock, most) : end_pass(bench, run, clock, most);
    if (!error && run->is_running)
        error = wtimep_mpi_start(clock, clock->all, &self->starts, &run->opened, &self->was_late);
    bench->error = error;
    if (error)
        bench->samples = bench->settled = run->is_running = false;
    else if (!run->is_running && bench->samples == 0 && clock->rank == 0 &&
             !atomic_flag_test_and_set(&has_warned))
        wtimep_warn("a benchmark has no result, since some rank began every pass late; each rank "
                    "needs a CPU of its own");
    return run->is_running;
}
