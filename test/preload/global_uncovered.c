/* Usage: global_uncovered session|spawn
 *
 * Starts processes in the two ways that the global clock does not cover. It fails if this MPI has
 * no sessions. Not every installation can spawn, so it asks for a number of children that MPI
 * refuses.
 */
#include <mpi.h>
#include <string.h>

static int open_session(void)
{
#ifdef MPI_SESSION_NULL
    MPI_Session session;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return MPI_Session_finalize(&session);
#else
    return 1;
#endif
}

int main(int argc, char **argv)
{
    MPI_Comm children;

    if (strcmp(argv[1], "session") == 0)
        return open_session();
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Comm_spawn("true", MPI_ARGV_NULL, -1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children,
                       MPI_ERRCODES_IGNORE);
    return MPI_Finalize();
}
