/* What a clock does with its models: it follows the newest, and remembers the old ones. */
#include "private_config.h"

#include <stdlib.h>

#include "clock/raise.h"
#include "sync.h"
#include "sync/history.h"
#include "sync/mapped.h"

bool wtimep_mpi_adopt_first(struct wtime_mpi_clock *clock)
{
    clock->global = wtime_sync_clock_create(&clock->model);
    clock->history = wtimep_history_create(&clock->model);
    return clock->global && clock->history;
}

void wtimep_mpi_forget_models(struct wtime_mpi_clock *clock)
{
    wtime_sync_clock_destroy(clock->global);
    wtimep_history_destroy(clock->history);
}

wtime_sync_model wtimep_mpi_shown_model(const struct wtime_mpi_clock *clock)
{
    wtime_sync_model shown = clock->model;

    shown.offset.ns -= clock->origin_ns;
    return shown;
}

wtime_instant wtimep_mpi_adopt(struct wtime_mpi_clock *clock, const wtime_sync_model *model,
                               wtime_span slew)
{
    if (model->epoch.ns == clock->model.epoch.ns)
        return wtime_now();

    const int64_t found_ns = llabs(wtime_diff(wtime_sync_to_global(&clock->model, model->epoch),
                                              wtime_sync_to_global(model, model->epoch))
                                       .ns);

    clock->worst_found_ns = max_ns(clock->worst_found_ns, found_ns);
    clock->worst_proven_ns = max_ns(clock->worst_proven_ns, found_ns - model->error.ns);
    clock->model = *model;

    const wtime_sync_model shown = wtimep_mpi_shown_model(clock);

    wtimep_history_add(clock->history, model);
    return wtime_sync_clock_slew(clock->global, &shown, slew);
}

wtime_span wtimep_mpi_bound(const struct wtime_mpi_clock *clock)
{
    return wtimep_sync_clock_bound(clock->global);
}
