/* Each MPI call is a region of the profile. Fortran's calls reach either the MPI_ or the PMPI_
 * name, so both are wrapped. One call may pass through both, by way of another tool, or make
 * further calls inside the MPI library; so only a thread's outermost wrapper does anything. */
#include "private_config.h"

#include "harmonize.h"
#include "preload/loader.h"
#include "preload/requests.h"
#include "preload/world.h"
#include "profile/region.h"
#include "sizes.h"
#include "timed.h"
#include "waits.h"

static unsigned features;

/* This library is always loaded at the start, so it can have the quickest kind of variable. */
static _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

void wtimep_timed_set_features(unsigned asked)
{
    features = asked;
}

static inline bool is_timing(void)
{
    return (features & (FEATURE_REPORT | FEATURE_TRACE)) && !is_inside;
}

static inline int64_t enter(const char *name)
{
    is_inside = true;
    return wtimep_wrapped_begin(name);
}

static inline int64_t leave(const char *name)
{
    const int64_t now_ns = wtimep_wrapped_end(name);

    is_inside = false;
    return now_ns;
}

/* The record of a collective's communicator; NULL if its waiting is not to be measured. */
static inline struct communicator *measured(int error, mpi_handle comm)
{
    struct communicator *record =
        !error && features & FEATURE_REPORT ? communicator_of(comm) : NULL;

    return record && record->is_in_world ? record : NULL;
}

#define WRAP_CALL_AS(symbol, label, ...)                                                           \
    WTIME_API int symbol(PARAMETERS(__VA_ARGS__))                                                  \
    {                                                                                              \
        __typeof__(symbol) *const next = NEXT(symbol);                                             \
                                                                                                   \
        if (!is_timing())                                                                          \
            return next(__VA_ARGS__);                                                              \
        enter(label);                                                                              \
                                                                                                   \
        const int error = next(__VA_ARGS__);                                                       \
                                                                                                   \
        leave(label);                                                                              \
        return error;                                                                              \
    }

/* The rest of a collective's wrapper, once `next` is known. */
#define RETURN_COLLECTIVE(collective, synchronizes, bytes, ...)                                    \
    const bool is_timed = is_timing();                                                             \
    const int64_t entry_ns = is_timed ? enter(wtimep_collective_names[collective]) : 0;            \
    const int error = next(__VA_ARGS__);                                                           \
                                                                                                   \
    if (is_timed) {                                                                                \
        const int64_t exit_ns = leave(wtimep_collective_names[collective]);                        \
        struct communicator *const ranks = measured(error, comm);                                  \
                                                                                                   \
        if (ranks)                                                                                 \
            wtimep_waits_note(ranks, collective, bytes, entry_ns, exit_ns);                        \
    }                                                                                              \
    if (!error && !is_inside)                                                                      \
        world_after_collective(comm, synchronizes);                                                \
    return error

#define WRAP_COLLECTIVE_AS(symbol, collective, synchronizes, bytes, ...)                           \
    WTIME_API int symbol(PARAMETERS(__VA_ARGS__))                                                  \
    {                                                                                              \
        __typeof__(symbol) *const next = NEXT(symbol);                                             \
                                                                                                   \
        RETURN_COLLECTIVE(collective, synchronizes, bytes, __VA_ARGS__);                           \
    }

#define WRAP_CALL(name, ...)                                                                       \
    static const char LABEL_##name[] = "MPI_" #name;                                               \
    WRAP_CALL_AS(MPI_##name, LABEL_##name, __VA_ARGS__)                                            \
    WRAP_CALL_AS(PMPI_##name, LABEL_##name, __VA_ARGS__)
#define WRAP_COLLECTIVE(name, ...)                                                                 \
    WRAP_COLLECTIVE_AS(MPI_##name, COLLECTIVE_##name, __VA_ARGS__)                                 \
    WRAP_COLLECTIVE_AS(PMPI_##name, COLLECTIVE_##name, __VA_ARGS__)
#define WRAP_LARGE_CALL(name, ...) WRAP_CALL(name##_c, __VA_ARGS__)
#define WRAP_LARGE_COLLECTIVE(name, ...) WRAP_COLLECTIVE(name##_c, __VA_ARGS__)

#define COUNT int
EACH_OTHER_CALL(WRAP_CALL)
EACH_LARGE_CALL(WRAP_CALL)
EACH_LARGE_COLLECTIVE(WRAP_COLLECTIVE)
#undef COUNT

#define COUNT int64_t
EACH_LARGE_CALL(WRAP_LARGE_CALL)
EACH_LARGE_COLLECTIVE(WRAP_LARGE_COLLECTIVE)

/* A harmonized start comes after all else that could take long, so that the ranks leave together.
 * It is a part of the call's time, but not of the split into waiting and the rest. */
static int harmonized_barrier(int (*next)(mpi_handle comm), mpi_handle comm)
{
    const char *name = wtimep_collective_names[COLLECTIVE_Barrier];
    const bool is_timed = is_timing();
    const int64_t entry_ns = is_timed ? enter(name) : 0;

    is_inside = true;

    int error = next(comm);
    struct communicator *const ranks = measured(error, comm);

    if (ranks)
        wtimep_waits_note(ranks, COLLECTIVE_Barrier, 0, entry_ns, wtime_now().ns);
    if (!error) {
        world_after_collective(comm, true);
        error = wtimep_harmonize(comm);
    }
    if (is_timed)
        leave(name);
    is_inside = false;
    return error;
}

static int barrier(int (*next)(mpi_handle comm), mpi_handle comm)
{
    if (features & FEATURE_HARMONIZE && !is_inside)
        return harmonized_barrier(next, comm);
    RETURN_COLLECTIVE(COLLECTIVE_Barrier, true, 0, comm);
}

WTIME_API int MPI_Barrier(mpi_handle comm)
{
    return barrier(NEXT(MPI_Barrier), comm);
}

WTIME_API int PMPI_Barrier(mpi_handle comm)
{
    return barrier(NEXT(PMPI_Barrier), comm);
}
