/* MPI_WTIME_IS_GLOBAL cannot be set, so every way to read it is wrapped. Fortran's do not come
 * through C's. MPI answers first, and so still decides which communicators have the attribute. */
#include "private_config.h"

#include <stddef.h>

#include "loader.h"
#include "world.h"

static int after_c(int error, int key, void *value, const int *found)
{
    const int *is_global = wtimep_world_is_global();

    if (!error && is_global && key == wtimep_mpi.wtime_is_global && *found)
        *(const int **)value = is_global;
    return error;
}

/* Fortran's key is C's plus one up to MPICH 5.0, and equals C's later, under the same ABI. */
static bool is_fortran_key(int key)
{
    return key == wtimep_mpi.wtime_is_global ||
           key == wtimep_mpi.wtime_is_global + wtimep_mpi.fortran_key_offset;
}

/* With mpi_f08, `error` is optional and may be NULL. */
static bool overrides(const int *key, const int *found, const int *error)
{
    return wtimep_world_is_global() && !(error && *error) && is_fortran_key(*key) && *found;
}

#define DEFINE_C(name)                                                                             \
    WTIME_API int name(mpi_handle comm, int key, void *value, int *found)                          \
    {                                                                                              \
        return after_c(NEXT(name)(comm, key, value, found), key, value, found);                    \
    }

#define DEFINE_FORTRAN(name, type)                                                                 \
    WTIME_API void name(void *comm, const int *key, void *value, int *found, int *error)           \
    {                                                                                              \
        NEXT(name)(comm, key, value, found, error);                                                \
        if (overrides(key, found, error))                                                          \
            *(type *)value = *wtimep_world_is_global();                                            \
    }

#define DEFINE_MANGLINGS(lower, upper, type)                                                       \
    DEFINE_FORTRAN(lower, type)                                                                    \
    DEFINE_FORTRAN(lower##_, type)                                                                 \
    DEFINE_FORTRAN(lower##__, type)                                                                \
    DEFINE_FORTRAN(upper, type)

DEFINE_C(MPI_Comm_get_attr)
DEFINE_C(PMPI_Comm_get_attr)
DEFINE_C(MPI_Attr_get)
DEFINE_C(PMPI_Attr_get)
DEFINE_MANGLINGS(mpi_comm_get_attr, MPI_COMM_GET_ATTR, intptr_t)
DEFINE_MANGLINGS(pmpi_comm_get_attr, PMPI_COMM_GET_ATTR, intptr_t)
DEFINE_MANGLINGS(mpi_attr_get, MPI_ATTR_GET, int)
DEFINE_MANGLINGS(pmpi_attr_get, PMPI_ATTR_GET, int)
DEFINE_FORTRAN(mpi_comm_get_attr_f08_, intptr_t)
DEFINE_FORTRAN(pmpi_comm_get_attr_f08_, intptr_t)
DEFINE_FORTRAN(pmpir_comm_get_attr_f08_, intptr_t)
