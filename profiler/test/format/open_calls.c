/* Two ranks that wait for each other, on a communicator that numbers them the other way round. Rank
 * 0 is blocked. Rank 1 polls for a second, and then ends all. A third rank waits for rank 1 in a
 * collective of those two. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, pid = getpid(), pids[3] = {0}, message, is_done = 0;
    MPI_Comm reversed, upper;
    MPI_Request request;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, -rank, &reversed);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &upper);
    MPI_Allgather(&pid, 1, MPI_INT, pids, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == 2)
        MPI_Barrier(upper);
    if (rank == 0)
        MPI_Recv(&message, 1, MPI_INT, 0, 5, reversed, MPI_STATUS_IGNORE); /* blocked */
    MPI_Irecv(&message, 1, MPI_INT, 1, 4711, reversed, &request);
    for (const double end = MPI_Wtime() + 1; MPI_Wtime() < end;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE); /* polling */
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): the request never completes */
    kill(pids[0], SIGTERM);
    if (pids[2])
        kill(pids[2], SIGTERM);
    return raise(SIGTERM);
}
