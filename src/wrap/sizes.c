#include "private_config.h"

#include "preload/loader.h"
#include "sizes.h"

_Thread_local struct known_type wtimep_known_type;
atomic_uint wtimep_types_freed;

void wtimep_learn_type(mpi_handle type)
{
    wtimep_known_type = (struct known_type){type, 0, atomic_load(&wtimep_types_freed)};
    wtimep_mpi.Type_size_x(type, &wtimep_known_type.bytes);
}

#define WRAP_TYPE_FREE(symbol)                                                                     \
    WTIME_API int symbol(void *type)                                                               \
    {                                                                                              \
        atomic_fetch_add(&wtimep_types_freed, 1);                                                  \
        return NEXT(symbol)(type);                                                                 \
    }

WRAP_TYPE_FREE(MPI_Type_free)
WRAP_TYPE_FREE(PMPI_Type_free)

static int64_t element(const void *array, size_t element_bytes, int index)
{
    return element_bytes == sizeof(int) ? ((const int *)array)[index]
                                        : ((const int64_t *)array)[index];
}

int64_t wtimep_mean_bytes(int ranks, const void *counts, size_t count_bytes, const void *types,
                          mpi_handle type)
{
    const size_t handle_bytes = wtimep_mpi.handles_are_ints ? sizeof(int) : sizeof(mpi_handle);
    int64_t sum = 0;

    for (int i = 0; i < ranks; i++) {
        const int64_t count = element(counts, count_bytes, i);

        sum += types ? bytes_of(count, (mpi_handle)element(types, handle_bytes, i)) : count;
    }
    return ((types ? sum : bytes_of(sum, type)) + ranks - 1) / ranks;
}
