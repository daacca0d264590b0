/* The ABI table of the MPI that configure found, whatever its ABI. */
#include "private_config.h"

#include <mpi.h>

#include "abi.h"

_Static_assert(sizeof(MPI_Comm) == sizeof(int) || sizeof(MPI_Comm) == sizeof(mpi_handle),
               "a handle has to be an int or a pointer");
_Static_assert(sizeof(MPI_Request) <= sizeof(mpi_slot), "a request has to fit a slot");
_Static_assert(MPI_MAX_ERROR_STRING <= MPI_TEXT_BYTES, "an error string has to fit");

void wtimep_abi_header_constants(struct mpi_abi *abi)
{
    abi->handles_are_ints = sizeof(MPI_Comm) < sizeof(mpi_handle);
    abi->status = (struct status_layout){sizeof(MPI_Status), offsetof(MPI_Status, MPI_SOURCE),
                                         offsetof(MPI_Status, MPI_TAG)};
#if defined(MPICH_VERSION) && !defined(MPI_ABI_VERSION)
    abi->fortran_key_offset = 1;
#endif
#define SET_HANDLE(name, constant, ...)                                                            \
    abi->name = abi->handles_are_ints ? (int)(intptr_t)(constant) : (intptr_t)(constant);
#define SET_ADDRESS(name, constant, ...) abi->name = (intptr_t)(constant);
#define SET_INTEGER(name, constant, ...) abi->name = constant;
    /* NOLINTBEGIN(performance-no-int-to-ptr): in mpi.h */
    EACH_MPI_HANDLE(SET_HANDLE)
    EACH_MPI_ADDRESS(SET_ADDRESS)
    /* NOLINTEND(performance-no-int-to-ptr) */
    EACH_MPI_INTEGER(SET_INTEGER)
}

void wtimep_abi_header_functions(struct mpi_abi *abi)
{
#define SET_FUNCTION(name, ...) abi->name = (__typeof__(abi->name))(any_function)PMPI_##name;
    EACH_MPI_FUNCTION(SET_FUNCTION)
}
