/* MPI_Init and MPI_Finalize, with the world's clock between them. Fortran's calls come through the
 * C functions. A profiler's MPI_Init calls our PMPI_Init, so each may be reached twice. */
#include "private_config.h"

#include <stdio.h>
#include <unistd.h>

#include "loader.h"
#include "timers.h"
#include "world.h"

static bool has_started, has_finished;

static int after_init(int error)
{
    if (!error && !has_started) {
        has_started = true;
        wtimep_world_start();
    }
    return error;
}

static void before_finalize(void)
{
    if (has_started && !has_finished) {
        has_finished = true;
        wtimep_world_finish();
    }
}

#define WRAP(prefix)                                                                               \
    WTIME_API int prefix##_Init(int *argc, char ***argv)                                           \
    {                                                                                              \
        wtimep_load_abi();                                                                         \
        return after_init(NEXT(prefix##_Init)(argc, argv));                                        \
    }                                                                                              \
    WTIME_API int prefix##_Init_thread(int *argc, char ***argv, int required, int *provided)       \
    {                                                                                              \
        wtimep_load_abi();                                                                         \
        return after_init(NEXT(prefix##_Init_thread)(argc, argv, required, provided));             \
    }                                                                                              \
    WTIME_API int prefix##_Finalize(void)                                                          \
    {                                                                                              \
        before_finalize();                                                                         \
        return NEXT(prefix##_Finalize)();                                                          \
    }

WRAP(MPI)
WRAP(PMPI)

void wtimep_global_is_loaded(void)
{
}

__attribute__((destructor)) static void confirm(void)
{
    if (!wtimep_is_verbose())
        return;
    if (!has_started)
        fprintf(stderr, "wtime: process %ld: loaded, but no MPI_Init call came here\n",
                (long)getpid());
    wtimep_timers_report_use();
}
