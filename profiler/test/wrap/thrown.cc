// An error handler leaves a call by an exception. The calls that follow, deeper in the stack than
// that one was, still count.
#include <mpi.h>

static void throw_error(MPI_Comm *, int *error, ...) // NOLINT(cert-dcl50-cpp): MPI's signature
{
    throw *error;
}

__attribute__((noinline)) static void meet(int depth)
{
    volatile char filler[1024] = {};

    if (depth > 0)
        meet(depth - 1);
    MPI_Barrier(MPI_COMM_WORLD);
    (void)filler[0];
}

int main(int argc, char **argv)
{
    MPI_Errhandler handler;

    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(&argc, 1, MPI_INT, 0, -5, MPI_COMM_WORLD);
    } catch (int) {
        meet(10);
    }
    return MPI_Finalize();
}
