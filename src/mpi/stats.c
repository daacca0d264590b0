/* Reductions of spans and instants. ~x reverses the order of integers and cannot overflow, so one
 * MPI_MAX finds a least value along with a greatest. */
#include "private_config.h"

#include "api.h"

int wtime_mpi_span_stats(wtime_mpi_clock *clock, wtime_span span, wtime_mpi_stats *stats)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    int64_t most[3] = {~span.ns, span.ns, !stats};
    int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, most, 3);
    const int64_t min_ns = ~most[0], max_ns = most[1];
    int64_t ranks[2] = {span.ns == min_ns ? clock->rank : clock->size,
                        span.ns == max_ns ? clock->rank : clock->size};
    /* Divided first, so that the sum cannot overflow. */
    int64_t parts[2] = {span.ns / clock->size, span.ns % clock->size};

    error = first_error(error, wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.min, ranks, 2));
    error = first_error(error, wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.sum, parts, 2));
    if (error != MPI_SUCCESS || most[2] || !stats)
        return first_error(error, MPI_ERR_ARG);
    *stats = (wtime_mpi_stats){.min = {min_ns},
                               .mean = {parts[0] + parts[1] / clock->size},
                               .max = {max_ns},
                               .min_rank = (int)ranks[0],
                               .max_rank = (int)ranks[1]};
    return MPI_SUCCESS;
}

int wtime_mpi_makespan(wtime_mpi_clock *clock, wtime_instant start, wtime_instant end,
                       wtime_span *makespan)
{
    if (wtimep_api_unusable(clock))
        return wtimep_api_unusable(clock);

    int64_t most[3] = {~start.ns, end.ns, !makespan};
    const int error = wtimep_mpi_reduce(clock, clock->all, wtimep_mpi.max, most, 3);

    if (error != MPI_SUCCESS || most[2] || !makespan)
        return first_error(error, MPI_ERR_ARG);
    *makespan = wtime_diff((wtime_instant){~most[0]}, (wtime_instant){most[1]});
    return MPI_SUCCESS;
}
