#include "private_config.h"

#include "sizes.h"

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
