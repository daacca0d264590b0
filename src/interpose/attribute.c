/* MPI_WTIME_IS_GLOBAL cannot be set, so every way to read it is wrapped. Fortran's do not come
 * through C's. MPI answers first, and so still decides which communicators have the attribute. */
#include "private_config.h"

#include <stddef.h>

#include "global.h"

/* An MPI_Comm is an int or a pointer. Either travels in a register or a slot of this size. */
typedef int c_getter(intptr_t comm, int key, void *value, int *found);
typedef void fortran_getter(void *comm, const int *key, void *value, int *found, int *error);

static int get_for_c(any_function get, intptr_t comm, int key, void *value, int *found)
{
    const int error = ((c_getter *)get)(comm, key, value, found);
    const struct outcome *outcome = wtimep_global_outcome();

    if (!error && outcome && key == outcome->c_key && *found)
        *(const int **)value = &outcome->is_global;
    return error;
}

/* With mpi_f08, `error` is optional and may be NULL. */
static bool overrides(const int *key, const int *found, const int *error)
{
    const struct outcome *outcome = wtimep_global_outcome();

    return outcome && !(error && *error) && *key == outcome->fortran_key && *found;
}

#define DEFINE_C(name)                                                                             \
    WTIME_API int name(intptr_t comm, int key, void *value, int *found)                            \
    {                                                                                              \
        static _Atomic any_function cache;                                                         \
                                                                                                   \
        return get_for_c(wtimep_global_hidden(#name, &cache), comm, key, value, found);            \
    }

#define DEFINE_FORTRAN(name, type)                                                                 \
    WTIME_API void name(void *comm, const int *key, void *value, int *found, int *error)           \
    {                                                                                              \
        static _Atomic any_function cache;                                                         \
                                                                                                   \
        ((fortran_getter *)wtimep_global_hidden(#name, &cache))(comm, key, value, found, error);   \
        if (overrides(key, found, error))                                                          \
            *(type *)value = wtimep_global_outcome()->is_global;                                   \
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
