#include "private_config.h"

#include "preload/loader.h"
#include "sizes.h"

/* Before a call, its datatype may be invalid. After it, another thread may have freed the datatype.
 * So the size of each derived one is noted when it is committed, and outlives it. */
static struct registry derived_types;

struct derived_type {
    struct registered registered;
    _Atomic int64_t bytes;
};

void wtimep_learn_type(const struct mpi_thread *thread, struct cached *cached, mpi_handle type)
{
    struct derived_type *derived =
        thread->lane.recorder->is_threaded ? registry_at(&derived_types, (uint64_t)type, 0) : NULL;

    *cached = (struct cached){.handle = type, .generation = generation_of(TYPE_CACHE)};
    if (derived)
        cached->bytes = derived->bytes;
    else
        wtimep_mpi.Type_size_x(type, &cached->bytes);
}

/* After a call that leaves at `address` a datatype that may be used. Returns the call's `error`. */
static int note_type(int error, const void *address)
{
    if (error || !(wrapping() & WRAP_TOOL))
        return error;

    const mpi_handle type = mpi_load(address);
    struct derived_type *derived = registry_at(&derived_types, (uint64_t)type, sizeof *derived);
    int64_t bytes;

    if (derived && !wtimep_mpi.Type_size_x(type, &bytes))
        derived->bytes = bytes;
    wtimep_generations[TYPE_CACHE]++;
    return 0;
}

#define WRAP_TYPES(prefix)                                                                         \
    WTIME_API int prefix##_Type_commit(void *type)                                                 \
    {                                                                                              \
        return note_type(NEXT(prefix##_Type_commit)(type), type);                                  \
    }                                                                                              \
    WTIME_API int prefix##_Type_dup(mpi_handle type, void *copy)                                   \
    {                                                                                              \
        return note_type(NEXT(prefix##_Type_dup)(type, copy), copy);                               \
    }                                                                                              \
    WTIME_API int prefix##_Type_free(void *type)                                                   \
    {                                                                                              \
        wtimep_generations[TYPE_CACHE]++;                                                          \
        return NEXT(prefix##_Type_free)(type);                                                     \
    }

WRAP_TYPES(MPI)
WRAP_TYPES(PMPI)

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
