/* The loop across real ranks, each on an injected clock. Only the reductions are MPI's. */
#include "bench/loop.c"
#include "bench/statistics.c"
#include "mpi/bench.c"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>

#include "expect.h"

#define RUN_ON_ALL(test)                                                                           \
    (current_test = (test), rank == 0 ? expect_run(run_on_all, #test) : run_on_all())

enum { READ_NS = 20, MODEL_ERROR_NS = 300, PLANTED_NS = 50000 };

static int rank, last_rank;
static wtime_mpi_clock world;
static void (*current_test)(void);

/* This rank's surroundings. */
static struct simulation {
    int64_t true_ns;
    double drift;       /* of its global clock, since the last resync */
    int64_t counter_ns; /* how far its counter is ahead of the OS clock */
    int late_every;     /* it misses every so many starts */
    int failing_start;  /* the number of the start that fails */
    int starts, resyncs, warnings;
    int64_t started_ns, least_quiet_ns; /* from a start to the reduction after it */
} sim;

wtime_instant wtime_now(void)
{
    return (wtime_instant){sim.true_ns += READ_NS};
}

wtime_instant wtime_now_reference(void)
{
    return (wtime_instant){wtime_now().ns - sim.counter_ns};
}

double wtime_resolution(void)
{
    return (1 + rank) * 1e-9;
}

static int64_t global_error_ns(void)
{
    return (int64_t)(sim.drift * (double)(sim.true_ns - world.model.epoch.ns));
}

wtime_instant wtime_mpi_now(const wtime_mpi_clock *clock)
{
    (void)clock;
    return (wtime_instant){wtime_now().ns + global_error_ns()};
}

void wtimep_warn(const char *format, ...)
{
    sim.warnings += format != NULL;
}

int wtimep_mpi_unusable(const wtime_mpi_clock *clock)
{
    (void)clock;
    return MPI_SUCCESS;
}

static int post_nothing(void *buffer, int count, mpi_handle type, int peer, int tag,
                        mpi_handle comm, mpi_slot *request)
{
    (void)buffer, (void)count, (void)type, (void)peer, (void)tag, (void)comm, (void)request;
    return MPI_SUCCESS;
}

struct mpi_abi wtimep_mpi = {.Irecv = post_nothing};

int wtimep_mpi_wait(const wtime_mpi_clock *clock, mpi_slot *request, int64_t deadline_ns)
{
    (void)clock, (void)request;
    sim.true_ns = max64(sim.true_ns, deadline_ns + sim.counter_ns);
    return WAIT_TIMED_OUT;
}

/* It yields while it waits, since the ranks may share a CPU. */
static void keep_most(int64_t *values, int count)
{
    MPI_Request request;

    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        sched_yield();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int wtimep_mpi_reduce(const wtime_mpi_clock *clock, mpi_handle comm, mpi_handle op, int64_t *values,
                      int count)
{
    (void)clock, (void)comm, (void)op;
    if (sim.starts > 2 * MIN_SAMPLES)
        sim.least_quiet_ns = min64(sim.least_quiet_ns, sim.true_ns - sim.started_ns);
    keep_most(values, count);
    return MPI_SUCCESS;
}

int wtimep_mpi_resync(wtime_mpi_clock *clock, wtime_span budget)
{
    keep_most(&sim.true_ns, 1);
    clock->model.epoch.ns = sim.true_ns += budget.ns;
    sim.resyncs++;
    return MPI_SUCCESS;
}

/* A start takes 1 ms, which keeps the number of passes small. */
int wtimep_mpi_start(const wtime_mpi_clock *clock, mpi_handle comm, struct start_history *history,
                     wtime_instant *start, bool *missed)
{
    (void)clock, (void)comm, (void)history;
    keep_most(&sim.true_ns, 1);
    sim.started_ns = start->ns = sim.true_ns += 1000000;
    sim.starts++;
    *missed = sim.late_every && sim.starts % sim.late_every == 0;
    sim.true_ns += *missed ? 700000 : -global_error_ns();
    return sim.starts == sim.failing_start ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static void run_on_all(void)
{
    sim = (struct simulation){.true_ns = 1000000000, .least_quiet_ns = INT64_MAX};
    world = (wtime_mpi_clock){.rank = rank};
    world.model.epoch.ns = sim.true_ns;
    expect_case_failed = 0;
    feclearexcept(FE_ALL_EXCEPT);
    current_test();
    EXPECT(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)); /* programs often trap these */
    MPI_Allreduce(MPI_IN_PLACE, &expect_case_failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

/* The last rank ends `ns` after the true start, and the others at once. It also expects that all
 * ranks run as many passes, and get the same result. */
static void run_planted(wtime_bench *bench, int64_t ns)
{
    enum { SIZE = offsetof(wtime_bench, reserved_) - offsetof(wtime_bench, median) };
    unsigned char roots[SIZE];
    int64_t passes[2] = {0, 0};

    for (; wtime_mpi_bench_next(bench, &world); passes[0]++, passes[1]--)
        if (rank == last_rank)
            sim.true_ns = max64(sim.true_ns + ns / 2, sim.started_ns + ns);
    keep_most(passes, 2);
    EXPECT(passes[0] == -passes[1]);

    const unsigned char *own = (unsigned char *)bench + offsetof(wtime_bench, median);

    memcpy(roots, own, SIZE);
    MPI_Bcast(roots, SIZE, MPI_BYTE, 0, MPI_COMM_WORLD);
    EXPECT(memcmp(roots, own, SIZE) == 0);
}

static bool is_planted(double seconds)
{
    return fabs(seconds * 1e9 - PLANTED_NS) < 1;
}

static void pass_lasts_until_the_last_rank_ends_it(void)
{
    wtime_bench bench = {0};

    run_planted(&bench, PLANTED_NS);
    EXPECT(is_planted(wtime_bench_seconds(&bench)) && bench.settled && bench.batch == 1);
    EXPECT(bench.late == 0 && bench.error == 0 && sim.resyncs == 0 && sim.warnings == 0);
    EXPECT(sim.least_quiet_ns >= PLANTED_NS);
}

static void slow_first_pass_holds_up_no_later_one(void)
{
    wtime_bench bench = {0};

    for (int pass = 0; wtime_mpi_bench_next(&bench, &world); pass++)
        sim.true_ns += pass == 0 ? 1000000000 : PLANTED_NS;
    EXPECT(bench.settled && is_planted(bench.mean) && sim.true_ns < 2100000000);
}

static void late_passes_are_dropped_and_counted(void)
{
    wtime_bench bench = {0};

    sim.late_every = rank == last_rank ? 3 : 0;
    run_planted(&bench, PLANTED_NS);
    EXPECT(is_planted(bench.mean) && is_planted(bench.p99));
    EXPECT(llabs(2 * bench.late - bench.samples) <= 2);
}

/* The model is an hour old at first. A body that keeps slowing then makes the loop use all its
 * time. */
static void drifting_clock_is_kept_synced_and_its_error_is_in_the_interval(void)
{
    wtime_bench bench = {.max_seconds = 0.4};
    int64_t ns = PLANTED_NS;

    if (rank == last_rank) {
        sim.drift = 4e-6;
        world.model = (wtime_sync_model){.error = {MODEL_ERROR_NS}, .error_growth = 5e-6};
    }
    sim.true_ns += INT64_C(3600000000000);
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.settled && sim.resyncs == 1);
    EXPECT(bench.low * 1e9 < PLANTED_NS - MODEL_ERROR_NS && bench.low * 1e9 > PLANTED_NS - 1300);
    EXPECT(bench.high * 1e9 > PLANTED_NS + MODEL_ERROR_NS && bench.high * 1e9 < PLANTED_NS + 1300);
    while (wtime_mpi_bench_next(&bench, &world)) {
        EXPECT(global_error_ns() < MODEL_ERROR_NS);
        sim.true_ns += ns += 1000;
    }
    EXPECT(!bench.settled && sim.resyncs >= 6 && sim.resyncs <= 9);
}

static void counter_that_is_off_widens_the_interval(void)
{
    wtime_bench bench = {0};

    sim.counter_ns = rank == last_rank ? -500 : 0;
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.high * 1e9 > PLANTED_NS + 500 && bench.low * 1e9 < PLANTED_NS - 500);
}

static void too_many_ranks_end_soon_and_say_so_once(void)
{
    wtime_bench bench = {0};

    world.is_oversubscribed = rank == last_rank;
    sim.late_every = rank == last_rank;
    for (int i = 0; i < 2; i++) {
        run_planted(&bench, PLANTED_NS);
        EXPECT(bench.oversubscribed && !bench.settled && bench.late > 0);
        EXPECT(isnan(wtime_bench_seconds(&bench)));
    }
    EXPECT(sim.true_ns < 1200000000 && sim.warnings == (rank == 0));
}

static void one_late_pass_of_a_long_body_does_not_cost_the_result(void)
{
    wtime_bench bench = {.max_seconds = 1e-4};

    sim.late_every = 2;
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.late == 1 && bench.samples == 1 && is_planted(bench.median));
}

static void only_the_settings_of_rank_0_count(void)
{
    wtime_bench bench = {.precision = rank == 0 ? 0 : -1, .max_seconds = rank == 0 ? 0.005 : 9};

    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.samples == 5 && bench.error == 0);
    bench.precision = rank == 0 ? -1 : 0;
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.samples == 0 && bench.error == MPI_ERR_ARG && sim.warnings == (rank == 0));
}

static void bench_that_one_rank_zeroes_begins_anew_on_all(void)
{
    wtime_bench bench = {0};

    for (int zeroing = 0; zeroing <= last_rank; zeroing++) {
        for (int pass = 0; wtime_mpi_bench_next(&bench, &world) && pass < 10; pass++)
            sim.true_ns += PLANTED_NS / 5;
        if (rank == zeroing)
            bench = (wtime_bench){0};
        run_planted(&bench, PLANTED_NS);
        EXPECT(bench.settled && is_planted(bench.min) && is_planted(bench.mean));
    }
}

static void error_ends_the_loop_with_no_result(void)
{
    wtime_bench bench = {0};

    EXPECT(!wtime_mpi_bench_next(&bench, NULL) && bench.error == MPI_ERR_ARG);
    sim.failing_start = 10;
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.error == MPI_ERR_OTHER && isnan(wtime_bench_seconds(&bench)));
    run_planted(&bench, PLANTED_NS);
    EXPECT(bench.error == 0 && is_planted(bench.median));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &last_rank);
    last_rank--;
    RUN_ON_ALL(pass_lasts_until_the_last_rank_ends_it);
    RUN_ON_ALL(slow_first_pass_holds_up_no_later_one);
    RUN_ON_ALL(late_passes_are_dropped_and_counted);
    RUN_ON_ALL(drifting_clock_is_kept_synced_and_its_error_is_in_the_interval);
    RUN_ON_ALL(counter_that_is_off_widens_the_interval);
    RUN_ON_ALL(too_many_ranks_end_soon_and_say_so_once);
    RUN_ON_ALL(one_late_pass_of_a_long_body_does_not_cost_the_result);
    RUN_ON_ALL(only_the_settings_of_rank_0_count);
    RUN_ON_ALL(bench_that_one_rank_zeroes_begins_anew_on_all);
    RUN_ON_ALL(error_ends_the_loop_with_no_result);
    MPI_Finalize();
    return rank == 0 && expect_finish();
}
