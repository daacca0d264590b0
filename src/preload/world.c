/* The life of the world's clock: the first sync, the resyncs, and the account at the end. */
#include "private_config.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/settings.h"
#include "base/warn.h"
#include "mpi/keeper.h"
#include "origin.h"
#include "sync/mapped.h"
#include "timers.h"
#include "tool.h"
#include "world.h"

#define NEVER INT64_MAX

enum { MIN_INTERVAL_NS = 1000000, LAST_BUDGET_NS = 5000000 };

/* Resyncs that meet keep thousands of nodes within about this, so more is worth a warning. */
enum { NOTABLE_ERROR_NS = 20000 };

/* The clock is never freed, since MPI_Wtime and the reports outlive MPI_Finalize. */
static struct wtime_mpi_clock *_Atomic world;
static struct keeper *_Atomic keeper; /* NULL on a rank that takes no part in resyncs */
static struct keeper *started_keeper; /* on every rank, since stopping it is collective */
static atomic_bool is_synced, is_finished;
static wtime_instant synced_at;

/* What the ranks agree on after the first sync. */
static int is_global;
static bool was_starved; /* on any rank */
static int64_t half_round_trip_ns, interval_ns;

/* 0 for the default, and -1 for a text that cannot be read. */
static int64_t asked_interval_ns(void)
{
    const char *text = getenv("WTIME_RESYNC");
    wtime_span interval;

    if (wtimep_setting_is(text, "") || wtimep_setting_is(text, "auto"))
        return 0;
    if (wtimep_setting_is(text, "never") || wtimep_setting_off(text))
        return NEVER;
    if (!wtimep_setting_time(text, &interval))
        return -1;
    if (interval.ns == 0 || interval.ns > NEVER / 4)
        return NEVER;
    return interval.ns < MIN_INTERVAL_NS ? MIN_INTERVAL_NS : interval.ns;
}

static int take_largest(const struct wtime_mpi_clock *clock, int64_t *values, int count)
{
    return wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, values, count);
}

/* The model's error includes two steps of the clock. On a fine clock a step is only the time that a
 * read takes, which does not count against MPI_WTIME_IS_GLOBAL, so it is subtracted here. */
static int64_t model_error_ns(const wtime_sync_model *model)
{
    const int64_t steps_ns = 2 * wtime_span_from_s(wtime_resolution()).ns;

    return model->error.ns - (steps_ns < model->round_trip.ns / 4 ? steps_ns : 0);
}

/* The most that the models of two ranks are apart is the sum of the two largest errors. */
static int find_skew(const struct wtime_mpi_clock *clock, int64_t *skew_ns)
{
    const int64_t error_ns = clock->leader ? model_error_ns(&clock->model) : 0;
    int64_t worst_ns = error_ns;
    int error = take_largest(clock, &worst_ns, 1);
    int64_t worst_leader = error_ns == worst_ns ? clock->leader : 0;

    error = first_error(error, take_largest(clock, &worst_leader, 1));
    *skew_ns = clock->leader == worst_leader ? 0 : error_ns;
    error = first_error(error, take_largest(clock, skew_ns, 1));
    *skew_ns += worst_ns;
    return error;
}

static void report_start(const struct wtime_mpi_clock *clock, int64_t skew_ns)
{
    if (clock->clocks == 1)
        wtimep_warn("all ranks share one clock: MPI_WTIME_IS_GLOBAL is %d", is_global);
    else
        wtimep_warn("%d clocks, at most %" PRId64 " ns apart; half a round trip is %" PRId64
                    " ns%s: MPI_WTIME_IS_GLOBAL is %d",
                    clock->clocks, skew_ns, half_round_trip_ns,
                    was_starved ? ", but ranks had to wait for a CPU" : "", is_global);
}

static int agree_on_terms(const struct wtime_mpi_clock *clock)
{
    enum { MINUS_ROUND_TRIP, INTERVAL, BAD_INTERVAL, STARVED, SHADOWED, WORDS };
    const int64_t asked_ns = asked_interval_ns();
    int64_t skew_ns, most[WORDS] = {[MINUS_ROUND_TRIP] =
                                        clock->leader ? -clock->model.round_trip.ns : -INT64_MAX,
                                    [INTERVAL] = asked_ns < 0 ? 0 : asked_ns,
                                    [BAD_INTERVAL] = asked_ns < 0,
                                    [STARVED] = clock->was_starved,
                                    [SHADOWED] = wtimep_origin_is_in_effect() ? -1 : clock->rank};
    int error = take_largest(clock, most, WORDS);

    error = first_error(error, find_skew(clock, &skew_ns));
    half_round_trip_ns = -most[MINUS_ROUND_TRIP] / 2;
    interval_ns = most[INTERVAL];
    was_starved = most[STARVED];
    /* A round trip that includes waits for a CPU says nothing about how fast later messages are. */
    is_global = !error && skew_ns <= half_round_trip_ns && !was_starved && most[SHADOWED] < 0;
    if (error || clock->rank != 0)
        return error;
    if (most[BAD_INTERVAL])
        wtimep_warn("WTIME_RESYNC was ignored: it takes a time, such as 0.5s, or 'never'");
    if (most[SHADOWED] >= 0)
        wtimep_warn("MPI_Wtime is not global: on rank %" PRId64 " the program or another library "
                    "defines it ahead of wtime-run",
                    most[SHADOWED]);
    if (wtimep_is_verbose())
        report_start(clock, skew_ns);
    return 0;
}

static void complain(const char *consequence, int error)
{
    char text[MPI_TEXT_BYTES] = "";
    int length, rank = 0;

    wtimep_mpi.Comm_rank(wtimep_mpi.comm_world, &rank);
    wtimep_mpi.Error_string(error, text, &length);
    if (rank == 0)
        wtimep_warn("%s: %s", consequence, text);
}

static void keep_global(struct wtime_mpi_clock *clock)
{
    int error = agree_on_terms(clock);

    synced_at = wtime_now();
    if (!error && clock->clocks > 1 && interval_ns != NEVER)
        error = wtimep_keeper_start(clock, wtime_span_from_ns(interval_ns), &started_keeper);
    if (error)
        complain("the clock cannot be kept global", error);
    if (clock->leader != 0 || clock->rank == 0)
        atomic_store(&keeper, started_keeper);
}

void wtimep_world_start(void)
{
    struct wtime_mpi_clock *clock;
    int error = wtimep_mpi_sync(wtimep_mpi.comm_world, wtime_span_from_ns(0), &clock);

    if (!error)
        error = wtimep_origin_join(clock);
    if (error) {
        complain("the sync failed, so each rank keeps its own clock", error);
    } else {
        keep_global(clock);
        atomic_store(&world, clock);
    }
    atomic_store(&is_synced, true);
}

bool wtimep_world_has_resyncs(void)
{
    return atomic_load(&keeper) != NULL;
}

void wtimep_world_after_call(void)
{
    wtimep_world_after_collective(wtimep_mpi.comm_null, false);
}

void wtimep_world_after_collective(mpi_handle comm, bool synchronizes)
{
    /* Pairs with the store in keep_global(). */
    struct keeper *const active = atomic_load_explicit(&keeper, memory_order_acquire);
    const wtime_span pause =
        active ? wtimep_keeper_try(active, comm, synchronizes) : (wtime_span){0};

    if (pause.ns && wtimep_tool)
        wtimep_tool->note_pause(pause);
}

static const char *likely_cause(struct resync_totals totals)
{
    if (interval_ns == NEVER)
        return "resyncs were turned off";
    if (totals.met + totals.missed == 0)
        return "the program gave no chance to resync, which is an MPI call that can wait";
    if (totals.missed > 0)
        return "some resyncs were missed, since the ranks left their MPI calls too far apart";
    return "the clocks wandered that far between two resyncs";
}

static void report_end(const struct wtime_mpi_clock *clock, struct resync_totals totals,
                       wtime_span run)
{
    enum { FOUND, PROVEN, SPENT, MISSED, WORDS };
    int64_t most[WORDS] = {clock->worst_found_ns, clock->worst_proven_ns, totals.spent.ns,
                           totals.missed};

    if (take_largest(clock, most, WORDS) || clock->rank != 0)
        return;
    totals.missed = most[MISSED];
    if (wtimep_is_verbose())
        wtimep_warn("%" PRId64 " resyncs (and %" PRId64 " missed) took %.3f ms, %.3f%% of the run; "
                    "the worst error that they and MPI_Finalize found was %" PRId64 " ns",
                    totals.met, totals.missed, (double)most[SPENT] / 1e6,
                    100 * (double)most[SPENT] / (double)run.ns, most[FOUND]);
    /* A resync has an error of its own, so only a correction beyond that proves the clock wrong. */
    if (most[PROVEN] <= half_round_trip_ns)
        return;
    if (is_global)
        wtimep_warn("MPI_WTIME_IS_GLOBAL read 1, but MPI_Wtime was up to %" PRId64
                    " ns off, where half a round trip is %" PRId64 " ns: %s",
                    most[FOUND], half_round_trip_ns, likely_cause(totals));
    else if (totals.missed > 0 && !was_starved && most[PROVEN] > NOTABLE_ERROR_NS)
        wtimep_warn("MPI_Wtime was up to %" PRId64 " ns off: %s", most[FOUND],
                    likely_cause(totals));
}

void wtimep_world_stop(void)
{
    struct wtime_mpi_clock *clock = wtimep_world_clock();
    struct resync_totals totals = {0};

    if (!clock || clock->clocks == 1)
        return;
    /* Ranks may come to MPI_Finalize hours apart. They wait here, since a sync warns after 5 s. */
    wtimep_mpi_agree(clock, 0);

    const wtime_span run = wtime_diff(synced_at, wtime_now());

    atomic_store(&keeper, NULL);
    if (started_keeper)
        totals = wtimep_keeper_stop(started_keeper);

    const int error = wtimep_mpi_resync(clock, wtime_span_from_ns(LAST_BUDGET_NS));

    if (error)
        complain("the clock could not be checked at the end", error);
    report_end(clock, totals, run);
}

void wtimep_world_finish(void)
{
    struct wtime_mpi_clock *clock = wtimep_world_clock();

    atomic_store(&is_finished, true);
    if (clock)
        wtimep_mpi_free_communicators(clock);
}

struct wtime_mpi_clock *wtimep_world_clock(void)
{
    return atomic_load(&is_finished) ? NULL : atomic_load(&world);
}

const int *wtimep_world_is_global(void)
{
    return atomic_load(&is_synced) ? &is_global : NULL;
}

int64_t wtimep_world_global_ns(int64_t local_ns)
{
    /* Pairs with the store in wtimep_world_start(). */
    const struct wtime_mpi_clock *clock = atomic_load_explicit(&world, memory_order_acquire);

    if (!clock || clock->leader == 0)
        return local_ns;
    return wtimep_sync_clock_map(clock->global, local_ns) + clock->origin_ns;
}

void wtimep_world_before_spawn(int root, mpi_handle comm)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    int rank = -1;

    if (wtimep_world_clock())
        wtimep_mpi.Comm_rank(mpi_argument(comm), &rank);
    if (rank == root && !atomic_flag_test_and_set(&has_warned))
        wtimep_warn("the children of MPI_Comm_spawn do not share this job's clock, and "
                    "wtime-run's options do not cover them");
}
