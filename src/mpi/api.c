/* The functions of <wtime/mpi.h> that make, read and free a clock. They check their arguments, and
 * leave the work to the code that wtime-run shares. */
#include "private_config.h"

#include <pthread.h>
#include <string.h>
#include <wtime/mpi.h>

#include "api.h"
#include "sync/mapped.h"

static pthread_once_t table_is_filled = PTHREAD_ONCE_INIT;

#ifdef __ELF__
/* wtime-run's libraries define this. They wrap the PMPI_ functions too, and it leads past them. */
WTIME_API __attribute__((weak)) void wtimep_find_real_functions(struct mpi_abi *abi);
#else
static void (*const wtimep_find_real_functions)(struct mpi_abi *abi) = NULL;
#endif

static void fill_table(void)
{
    wtimep_abi_header_constants(&wtimep_mpi);
    wtimep_abi_header_functions(&wtimep_mpi);
    if (wtimep_find_real_functions)
        wtimep_find_real_functions(&wtimep_mpi);
}

int wtime_mpi_sync(MPI_Comm comm, wtime_span budget, wtime_mpi_clock **clock)
{
    pthread_once(&table_is_filled, fill_table);
    return wtimep_mpi_sync(mpi_argument((mpi_handle)comm), budget, clock);
}

int wtime_mpi_resync(wtime_mpi_clock *clock, wtime_span budget)
{
    const int error = wtimep_api_unusable(clock);

    return error ? error : wtimep_mpi_resync(clock, budget);
}

int wtime_mpi_free(wtime_mpi_clock **clock)
{
    if (!clock)
        return MPI_ERR_ARG;

    const int error = *clock ? wtimep_mpi_free(*clock) : MPI_SUCCESS;

    *clock = NULL;
    return error;
}

wtime_instant wtime_mpi_now(const wtime_mpi_clock *clock)
{
    return wtime_sync_clock_now(clock->global);
}

wtime_span wtime_mpi_bound(const wtime_mpi_clock *clock)
{
    return wtimep_sync_clock_bound(clock->global);
}

void wtime_mpi_info(const wtime_mpi_clock *clock, wtime_mpi_clock_info *info, size_t size)
{
    const wtime_mpi_clock_info all = {.model = clock->model,
                                      .clocks = clock->clocks,
                                      .leader = clock->leader,
                                      .sharers = clock->group_size,
                                      .oversubscribed = clock->is_oversubscribed};

    memset(info, 0, size);
    memcpy(info, &all, size < sizeof all ? size : sizeof all);
}

int wtime_mpi_start(wtime_mpi_clock *clock, wtime_instant *start, int *missed)
{
    wtime_instant instant;
    bool was_late;
    int error = wtimep_api_unusable(clock);

    if (!error)
        error = wtimep_mpi_start(clock, clock->all, &clock->starts, &instant, &was_late);
    if (!error && start)
        *start = instant;
    if (!error && missed)
        *missed = was_late;
    return error;
}
