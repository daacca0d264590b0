/* The mpi.h of acme_mpi.c. Its constants are numbered in the order of the ABI table. */
#ifndef ACME_MPI_INCLUDED
#define ACME_MPI_INCLUDED

#include "mpi/abi.h"

typedef unsigned MPI_Comm, MPI_Request;
typedef struct {
    int MPI_ERROR, MPI_TAG, MPI_SOURCE;
} MPI_Status;

#define ACME_CONSTANT(name, constant, ...) constant,
enum {
    MPI_MAX_ERROR_STRING = 256,
    EACH_MPI_HANDLE(ACME_CONSTANT) EACH_MPI_ADDRESS(ACME_CONSTANT) EACH_MPI_INTEGER(ACME_CONSTANT)
};

#define ACME_DECLARE(name, ...) int PMPI_##name();
EACH_MPI_FUNCTION(ACME_DECLARE)

int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found);

#endif
