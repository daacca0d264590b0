/* libwtime-mpi in a program that has a session, and never calls MPI_Init. */
#include <stdio.h>
#include <wtime/mpi.h>

int main(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    wtime_mpi_clock *clock;
    wtime_mpi_clock_info info;
    wtime_mpi_stats stats;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "wtime.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    if (wtime_mpi_sync(comm, wtime_span_from_ms(10), &clock) != MPI_SUCCESS ||
        wtime_mpi_resync(clock, wtime_span_from_ms(10)) != MPI_SUCCESS ||
        wtime_mpi_start(clock, NULL, NULL) != MPI_SUCCESS ||
        wtime_mpi_span_stats(clock, wtime_span_from_ns(7), &stats) != MPI_SUCCESS ||
        stats.mean.ns != 7)
        return 1;
#ifdef WITH_PROFILER
    if (wtime_mpi_profile_write(clock, "session.txt") != MPI_SUCCESS)
        return 1;
#endif
    wtime_mpi_info(clock, &info, sizeof info);
    if (wtime_mpi_free(&clock) != MPI_SUCCESS)
        return 1;
    printf("synced %d clocks\n", info.clocks);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
#else
    return puts("this MPI has no sessions") < 0;
#endif
}
