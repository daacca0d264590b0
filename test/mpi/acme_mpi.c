/* An MPI with an ABI of its own, for one rank. It has just what `wtime-run --global` needs, and it
 * fails a call on any communicator but its world. abi.sh adds the functions that may do nothing. */
#include <string.h>

#include "acme_mpi.h"

int PMPI_Get_library_version(char *version, int *length)
{
    /* Like MPICH 4.3's library for a draft of the standard ABI, it has MPICH's name only. */
    static const char text[] = "MPICH Version: Acme 1.0\nby Acme";

    memcpy(version, text, sizeof text);
    *length = sizeof text - 1;
    return 0;
}

int PMPI_Initialized(int *flag)
{
    *flag = 1;
    return 0;
}

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    *size = 1;
    return comm != MPI_COMM_WORLD;
}

int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm *copy)
{
    *copy = comm;
    return comm != MPI_COMM_WORLD;
}

int PMPI_Comm_get_parent(MPI_Comm *parent)
{
    *parent = MPI_COMM_NULL;
    return 0;
}

int PMPI_Error_class(int error, int *error_class)
{
    *error_class = error;
    return 0;
}

int PMPI_Test(MPI_Request *request, int *done)
{
    (void)request;
    *done = 1;
    return 0;
}

/* Its own clock is not global. */
int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found)
{
    static int no;

    *(int **)value = &no;
    *found = key == MPI_WTIME_IS_GLOBAL;
    return comm != MPI_COMM_WORLD;
}
