/* Looks for functions of MPI 4 in every way, and fails if the ways disagree with its mpi.h. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

#if MPI_VERSION < 4
int MPI_Send_c(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm);
#endif
#pragma weak MPI_Send_c

int main(int argc, char **argv)
{
    const int found = (MPI_Send_c != 0) + (dlsym(RTLD_DEFAULT, "MPI_Send_c") != 0) +
                      (dlsym(RTLD_DEFAULT, "PMPI_Allreduce_c") != 0);

    MPI_Init(&argc, &argv);
    MPI_Finalize();
    return found != (MPI_VERSION < 4 ? 0 : 3) || !dlsym(RTLD_DEFAULT, "MPI_Send");
}
