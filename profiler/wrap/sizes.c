#include "private_config.h"

#include "preload/loader.h"
#include "sizes.h"

struct registry wtimep_datatypes;

int64_t wtimep_learn_type(mpi_handle type)
{
    struct datatype *known = registry_at(&wtimep_datatypes, (uint64_t)type, sizeof *known);
    int64_t bytes = 0;

    wtimep_mpi.Type_size_x(type, &bytes);
    if (known)
        known->bytes_plus_1 = bytes + 1;
    return bytes;
}

/* Before a call, its datatype may be invalid. After it, another thread may have freed the datatype.
 * So the size of a derived one is asked for when it becomes usable. Returns the call's `error`. */
static int note_type(int error, const void *address)
{
    if (!error && wrapping() & WRAP_TOOL)
        wtimep_learn_type(mpi_load(address));
    return error;
}

/* Where there are threads, one may still be in a call that needs the size. */
static void forget_type(const void *address)
{
    const struct mpi_thread *any = wrapping() & WRAP_TOOL ? wtimep_first_thread() : NULL;
    struct datatype *known = any && address && !any->lane.recorder->is_threaded
                                 ? registry_at(&wtimep_datatypes, (uint64_t)mpi_load(address), 0)
                                 : NULL;

    if (known)
        known->bytes_plus_1 = 0;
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
        forget_type(type);                                                                         \
        return NEXT(prefix##_Type_free)(type);                                                     \
    }

WRAP_TYPES(MPI)
WRAP_TYPES(PMPI)

int64_t wtimep_mean_bytes(int ranks, const void *counts, size_t count_bytes, const void *types,
                          mpi_handle type)
{
    int64_t sum = 0;

    for (int i = 0; i < ranks; i++) {
        const int64_t count =
            count_bytes == sizeof(int) ? ((const int *)counts)[i] : ((const int64_t *)counts)[i];

        sum += types ? BYTES(count, mpi_load_element(types, i)) : count;
    }
    return ((types ? sum : BYTES(sum, type)) + ranks - 1) / ranks;
}
