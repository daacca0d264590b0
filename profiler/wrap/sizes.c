#include "private_config.h"

#include "preload/loader.h"
#include "sizes.h"

void wtimep_learn_type(struct cached *cached, mpi_handle type)
{
    if (!wtimep_mpi.Type_size_x(type, &cached->bytes))
        atomic_store_explicit(&cached->handle, type, memory_order_relaxed);
}

#define WRAP_TYPE_FREE(symbol)                                                                     \
    WTIME_API int symbol(void *type)                                                               \
    {                                                                                              \
        if (type && wrapping())                                                                    \
            wtimep_uncache(TYPE_CACHE, mpi_load(type));                                            \
        return NEXT(symbol)(type);                                                                 \
    }

WRAP_TYPE_FREE(MPI_Type_free)
WRAP_TYPE_FREE(PMPI_Type_free)

int64_t wtimep_mean_bytes(struct mpi_thread *thread, int ranks, const void *counts,
                          size_t count_bytes, const void *types, mpi_handle type)
{
    int64_t sum = 0;

    for (int i = 0; i < ranks; i++) {
        const int64_t count =
            count_bytes == sizeof(int) ? ((const int *)counts)[i] : ((const int64_t *)counts)[i];

        sum += types ? BYTES(count, mpi_load_element(types, i)) : count;
    }
    return ((types ? sum : BYTES(sum, type)) + ranks - 1) / ranks;
}
