/* libwtime-global's wrappers of the blocking collectives, which give the clock its chances to
 * resync. Fortran's calls reach either the MPI_ or the PMPI_ name, so both are wrapped. */
#include "private_config.h"

#include "calls.h"
#include "preload/loader.h"
#include "preload/requests.h"
#include "preload/world.h"

/* One call may pass through both names, by way of another tool, and is still only one chance. */
static _Thread_local bool is_inside __attribute__((tls_model("initial-exec")));

#define WRAP_ONE(symbol, synchronizes, ...)                                                        \
    WTIME_API int symbol(PARAMETERS(__VA_ARGS__))                                                  \
    {                                                                                              \
        const bool was_inside = is_inside;                                                         \
                                                                                                   \
        is_inside = true;                                                                          \
                                                                                                   \
        const int error = NEXT(symbol)(__VA_ARGS__);                                               \
                                                                                                   \
        is_inside = was_inside;                                                                    \
        if (!error && !was_inside)                                                                 \
            world_after_collective(comm, synchronizes);                                            \
        return error;                                                                              \
    }
#define WRAP(name, synchronizes, bytes, ...)                                                       \
    WRAP_ONE(MPI_##name, synchronizes, __VA_ARGS__)                                                \
    WRAP_ONE(PMPI_##name, synchronizes, __VA_ARGS__)
#define WRAP_LARGE(name, ...) WRAP(name##_c, __VA_ARGS__)

#define COUNT int
THE_BARRIER(WRAP)
EACH_LARGE_COLLECTIVE(WRAP)
#undef COUNT

#define COUNT int64_t
EACH_LARGE_COLLECTIVE(WRAP_LARGE)

/* libwtime-global measures nothing but the clock. */
void wtimep_job_start(void)
{
    wtimep_agree_on_features(0);
}

void wtimep_job_stop(void)
{
}

void wtimep_job_finish(void)
{
}
