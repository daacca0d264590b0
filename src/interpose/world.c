/* The sync of MPI_COMM_WORLD, and whether it is good enough to be called global. */
#include "private_config.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "timers.h"
#include "world.h"

static struct wtime_mpi_clock *world;
static wtime_sync_model model;
static wtime_sync_clock *shown;
static int is_global;
static atomic_bool is_synced;

/* The same on all ranks. */
struct survey {
    int64_t skew_ns;       /* the most that the models of any two ranks are apart */
    int64_t round_trip_ns; /* the shortest, between different clocks */
    int64_t shift_ns;      /* that keeps every MPI_Wtime that was already read from going back */
};

static int take_survey(bool was_read, struct survey *survey)
{
    const wtime_instant now = wtime_now();
    const int64_t error_ns = model.error.ns;
    int64_t most[3] = {error_ns, world->leader ? -model.round_trip.ns : -INT64_MAX,
                       was_read ? wtime_diff(wtime_sync_to_global(&model, now), now).ns : 0};
    int error = wtimep_mpi_reduce(world, world->all, wtimep_mpi.max, most, 3);
    int64_t worst_leader = error_ns == most[0] ? world->leader : 0;

    error =
        first_error(error, wtimep_mpi_reduce(world, world->all, wtimep_mpi.max, &worst_leader, 1));

    int64_t next_worst_ns = world->leader == worst_leader ? 0 : error_ns;

    error =
        first_error(error, wtimep_mpi_reduce(world, world->all, wtimep_mpi.max, &next_worst_ns, 1));
    *survey = (struct survey){most[0] + next_worst_ns, -most[1], most[2]};
    return error;
}

static void tell(const struct survey *survey)
{
    if (world->clocks == 1)
        fputs("wtime: all ranks share one clock: MPI_WTIME_IS_GLOBAL is 1\n", stderr);
    else
        fprintf(stderr,
                "wtime: %d clocks, at most %" PRId64 " ns apart; half a round trip is %" PRId64
                " ns: MPI_WTIME_IS_GLOBAL is %d\n",
                world->clocks, survey->skew_ns, survey->round_trip_ns / 2, is_global);
}

static void complain(int error)
{
    char text[MPI_TEXT_BYTES] = "";
    int length, rank = 0;

    wtimep_mpi.Comm_rank(wtimep_mpi.comm_world, &rank);
    wtimep_mpi.Error_string(error, text, &length);
    if (rank == 0)
        fprintf(stderr, "wtime-run: the sync failed, so each rank keeps its own clock: %s\n", text);
}

static double global_seconds(void)
{
    return wtime_instant_to_s(wtime_sync_clock_now(shown));
}

/* A clock that has been read starts as the local one, so that the switch cannot turn it back. */
static void switch_to_model(bool was_read)
{
    static const wtime_sync_model local;

    shown = wtime_sync_clock_create(was_read ? &local : &model);
    if (!shown) {
        perror("wtime-run");
        abort();
    }
    wtimep_timers_set_source(global_seconds);
    wtime_sync_clock_set(shown, &model);
}

void wtimep_world_start(void)
{
    const bool was_read = wtimep_timers_were_read();
    struct survey survey;
    int error = wtimep_mpi_sync(wtimep_mpi.comm_world, wtime_span_from_ns(0), &world);

    if (!error) {
        model = world->model;
        error = take_survey(was_read, &survey);
    }
    if (error) {
        complain(error);
        model = (wtime_sync_model){.drift = 0};
        world = NULL;
    } else {
        model.offset.ns += survey.shift_ns;
        is_global = survey.skew_ns <= survey.round_trip_ns / 2;
        if (wtimep_is_verbose() && world->rank == 0)
            tell(&survey);
        if (model.offset.ns != 0 || model.drift != 0)
            switch_to_model(was_read);
    }
    atomic_store(&is_synced, true);
    wtimep_job_start();
}

void wtimep_world_finish(void)
{
    wtimep_job_stop();
    wtimep_job_finish();
    if (world)
        wtimep_mpi_free(world);
    world = NULL;
}

struct wtime_mpi_clock *wtimep_world_clock(void)
{
    return world;
}

const int *wtimep_world_is_global(void)
{
    return atomic_load(&is_synced) ? &is_global : NULL;
}

int64_t wtimep_world_map_fresh(int64_t local_ns)
{
    return wtime_sync_to_global(&model, (wtime_instant){local_ns}).ns;
}

int64_t wtimep_world_map(int64_t local_ns, int64_t *bound_ns)
{
    *bound_ns = wtime_sync_bound(&model, (wtime_instant){local_ns}).ns;
    return wtimep_world_map_fresh(local_ns);
}

int64_t wtimep_world_worst_bound_ns(void)
{
    return wtime_sync_bound(&model, wtime_now()).ns;
}
