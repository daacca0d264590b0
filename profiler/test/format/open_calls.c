/* Two ranks that wait for each other, on a communicator that numbers them the other way round. Rank
 * 0 is blocked. Rank 1 polls for a second, and then ends both. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, pid = getpid(), message, is_done = 0;
    MPI_Comm reversed;
    MPI_Request request;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Bcast(&pid, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Recv(&message, 1, MPI_INT, 0, 5, reversed, MPI_STATUS_IGNORE); /* blocked */
    MPI_Irecv(&message, 1, MPI_INT, 1, 4711, reversed, &request);
    for (const double end = MPI_Wtime() + 1; MPI_Wtime() < end;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); /* polling */
    kill(pid, SIGTERM); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it never completes */
    return raise(SIGTERM);
}
