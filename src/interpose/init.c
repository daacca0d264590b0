/* MPI_Init, with a sync at its end, and MPI_Wtime on the result. Fortran's MPI_INIT comes through
 * the C function. The model outlives MPI_Finalize. */
#include "private_config.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "global.h"
#include "timers.h"

static struct outcome outcome;
static atomic_bool is_synced;
static wtime_sync_clock *global_clock;

static double global_seconds(void)
{
    return wtime_instant_to_s(wtime_sync_clock_now(global_clock));
}

/* A clock that has been read starts as the local one, so that the switch cannot turn it back. */
static void switch_to(const wtime_sync_model *model, bool has_been_read)
{
    static const wtime_sync_model local;
    wtime_sync_clock *clock = wtime_sync_clock_create(has_been_read ? &local : model);

    if (!clock) {
        perror("wtime-run");
        abort();
    }
    global_clock = clock;
    wtimep_timers_set_source(global_seconds);
    wtime_sync_clock_set(clock, model);
}

/* A profiler's MPI_Init calls our PMPI_Init, so this may be reached twice. */
static int sync_after(world_syncer *sync, int init_result)
{
    if (init_result != 0 || atomic_load(&is_synced))
        return init_result;

    const bool has_been_read = wtimep_timers_were_read();

    sync(has_been_read, wtimep_is_verbose(), &outcome);
    if (outcome.model.offset.ns != 0 || outcome.model.drift != 0)
        switch_to(&outcome.model, has_been_read);
    atomic_store(&is_synced, true);
    return init_result;
}

#define DEFINE_INIT(name, parameters, arguments)                                                   \
    WTIME_API int name parameters                                                                  \
    {                                                                                              \
        static _Atomic any_function cache;                                                         \
        __typeof__(name) *const init = (__typeof__(name) *)wtimep_global_hidden(#name, &cache);    \
        world_syncer *const sync = wtimep_global_load();                                           \
                                                                                                   \
        return sync_after(sync, init arguments);                                                   \
    }
#define DEFINE_INITS(prefix)                                                                       \
    DEFINE_INIT(prefix##_Init, (int *argc, char ***argv), (argc, argv))                            \
    DEFINE_INIT(prefix##_Init_thread, (int *argc, char ***argv, int required, int *provided),      \
                (argc, argv, required, provided))

DEFINE_INITS(MPI)
DEFINE_INITS(PMPI)

const struct outcome *wtimep_global_outcome(void)
{
    return atomic_load(&is_synced) ? &outcome : NULL;
}

void wtimep_global_is_loaded(void)
{
}

__attribute__((destructor)) static void confirm(void)
{
    if (!wtimep_is_verbose())
        return;
    if (!atomic_load(&is_synced))
        fprintf(stderr, "wtime: process %ld: loaded, but no MPI_Init call came here\n",
                (long)getpid());
    wtimep_timers_report_use();
}
