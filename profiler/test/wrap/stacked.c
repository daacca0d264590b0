/* Another PMPI tool, to be preloaded beside ours. It says when it sees a reduction. */
#include <mpi.h>
#include <stdio.h>

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    fputs("the other tool saw it\n", stderr);
    return PMPI_Allreduce(from, to, count, type, op, comm);
}

int MPI_Comm_free(MPI_Comm *comm)
{
    return PMPI_Comm_free(comm);
}
