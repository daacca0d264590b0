/* Prints what MPI_WTIME_IS_GLOBAL reads in C, and through the Fortran binding of relative_mpi.c. */
#include <mpi.h>
#include <stdio.h>

void mpi_comm_get_attr_(const int *comm, const int *key, MPI_Aint *value, int *found, int *error);

int main(void)
{
    const int comm = 0, key = MPI_WTIME_IS_GLOBAL;
    int *in_c, found, error;
    MPI_Aint in_fortran;

    MPI_Init(NULL, NULL);
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &in_c, &found);
    mpi_comm_get_attr_(&comm, &key, &in_fortran, &found, &error);
    printf("C %d, Fortran %d\n", *in_c, (int)in_fortran);
    return MPI_Finalize();
}
