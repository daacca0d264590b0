/* The ways in which a program starts MPI. Fortran's calls come through the C functions. A
 * profiler's MPI_Init calls our PMPI_Init, so each may be reached twice. */
#include "private_config.h"

#include <unistd.h>

#include "base/launcher.h"
#include "base/warn.h"
#include "job.h"
#include "loader.h"
#include "timers.h"

static atomic_int has_started;

static int finish(mpi_handle comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    wtimep_job_finish();
    return 0;
}

/* A serial build's stub may have answered MPI_Init, even where a real MPI is loaded beside it. */
static bool real_mpi_runs(void)
{
    int is_initialized = 0;

    if (wtimep_load_abi())
        wtimep_mpi.Initialized(&is_initialized);
    return is_initialized;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. So our last
 * collective calls come after any that the program makes from there. */
static int after_init(int error)
{
    int key = 0;

    if (error || !real_mpi_runs() || atomic_exchange(&has_started, true))
        return error;
    wtimep_mpi.Comm_create_keyval(mpi_copy_nothing, finish, &key, NULL);
    wtimep_mpi.Comm_set_attr(wtimep_mpi.comm_self, key, NULL);
    wtimep_job_start();
    return 0;
}

static void before_session(void)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;

    if (!atomic_load(&has_started) && wtimep_launcher_rank() == 0 &&
        !atomic_flag_test_and_set(&has_warned))
        wtimep_warn("the program opens an MPI session; unless it also calls MPI_Init, MPI_Wtime is "
                    "not global and wtime-run's options for MPI have no effect");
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
    WTIME_API int prefix##_Session_init(mpi_handle info, mpi_handle handler, void *session)        \
    {                                                                                              \
        before_session();                                                                          \
        return NEXT(prefix##_Session_init)(info, handler, session);                                \
    }

WRAP(MPI)
WRAP(PMPI)

__attribute__((destructor)) static void confirm(void)
{
    if (!wtimep_is_verbose())
        return;
    if (!has_started)
        wtimep_warn("process %ld: loaded, but no MPI_Init call came here, or only a stub's",
                    (long)getpid());
    wtimep_timers_report_use();
}
