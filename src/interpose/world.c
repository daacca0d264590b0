/* The sync of MPI_COMM_WORLD, and whether it is good enough to be called global. */
#include "private_config.h"

#include <inttypes.h>
#include <stdio.h>
#include <wtime/mpi.h>

#include "global.h"

/* MPICH and its descendants tell Fortran's predefined keys from C's by adding one. */
#ifdef MPICH_VERSION
enum { FORTRAN_KEY = MPI_WTIME_IS_GLOBAL + 1 };
#else
enum { FORTRAN_KEY = MPI_WTIME_IS_GLOBAL };
#endif

/* The same on all ranks. */
struct survey {
    wtime_span skew;       /* the most that the models of any two ranks are apart */
    wtime_span round_trip; /* the shortest, between different clocks */
    wtime_span shift;      /* that keeps every MPI_Wtime that was already read from going back */
};

static int take_survey(wtime_mpi_clock *clock, const wtime_mpi_clock_info *info, bool was_read,
                       struct survey *survey)
{
    const wtime_sync_model *model = &info->model;
    const wtime_span none = {0}, endless = {INT64_MAX};
    const wtime_instant now = wtime_now();
    const wtime_span ahead = wtime_diff(wtime_sync_to_global(model, now), now);
    wtime_mpi_stats worst, next_worst, trips, leads;
    int error = wtime_mpi_span_stats(clock, model->error, &worst);

    if (!error)
        error = wtime_mpi_span_stats(clock, info->leader == worst.max_rank ? none : model->error,
                                     &next_worst);
    if (!error)
        error = wtime_mpi_span_stats(clock, info->leader ? model->round_trip : endless, &trips);
    if (!error)
        error = wtime_mpi_span_stats(clock, was_read ? ahead : none, &leads);
    if (!error)
        *survey = (struct survey){wtime_span_add(worst.max, next_worst.max), trips.min, leads.max};
    return error;
}

static void tell(const wtime_mpi_clock_info *info, const struct survey *survey, int is_global)
{
    if (info->clocks == 1)
        fputs("wtime: all ranks share one clock: MPI_WTIME_IS_GLOBAL is 1\n", stderr);
    else
        fprintf(stderr,
                "wtime: %d clocks, at most %" PRId64 " ns apart; half a round trip is %" PRId64
                " ns: MPI_WTIME_IS_GLOBAL is %d\n",
                info->clocks, survey->skew.ns, survey->round_trip.ns / 2, is_global);
}

static void complain(int error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;

    PMPI_Error_string(error, text, &length);
    fprintf(stderr, "wtime-run: the sync failed, so each rank keeps its own clock: %s\n", text);
}

void wtimep_global_sync(bool was_read, bool verbose, struct outcome *outcome)
{
    wtime_mpi_clock *clock;
    wtime_mpi_clock_info info;
    struct survey survey;
    int rank = 0, error = wtime_mpi_sync(MPI_COMM_WORLD, wtime_span_from_ns(0), &clock);

    *outcome = (struct outcome){.c_key = MPI_WTIME_IS_GLOBAL, .fortran_key = FORTRAN_KEY};
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!error) {
        wtime_mpi_info(clock, &info, sizeof info);
        error = take_survey(clock, &info, was_read, &survey);
        wtime_mpi_free(&clock);
    }
    if (error) {
        if (rank == 0)
            complain(error);
        return;
    }
    outcome->model = info.model;
    outcome->model.offset = wtime_span_add(info.model.offset, survey.shift);
    outcome->is_global = survey.skew.ns <= survey.round_trip.ns / 2;
    if (verbose && rank == 0)
        tell(&info, &survey, outcome->is_global);
}
