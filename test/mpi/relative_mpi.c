/* Linked ahead of a real MPI, this turns it into a relative with the same ABI:
 *   - Its description begins with a vendor's banner, as ParaStation MPI's does.
 *   - Its predefined objects are in a library that it depends on, as Open MPI 6's are.
 *   - Its Fortran binding takes C's attribute keys, as MPICH's does after version 5.0. */
#include <mpi.h>
#include <stdio.h>

int PMPI_Get_version(int *version, int *subversion)
{
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}

int PMPI_Get_library_version(char *version, int *length)
{
    *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "=== A vendor's MPI 1.0 ===\n");
    return MPI_SUCCESS;
}

void mpi_comm_get_attr_(const int *comm, const int *key, MPI_Aint *value, int *found, int *error)
{
    (void)comm;
    *value = 0;
    *found = *key == MPI_WTIME_IS_GLOBAL;
    *error = MPI_SUCCESS;
}
