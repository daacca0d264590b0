/* What a clock does with its models: it follows the newest, and remembers the old ones. */
#include "private_config.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "clock/raise.h"
#include "sync.h"
#include "sync/history.h"
#include "sync/mapped.h"

/* One thread adopts models, while others may write a report. */
struct past {
    pthread_rwlock_t lock;
    struct sync_history *history;
    int64_t worst_bound_ns;
};

bool wtimep_mpi_adopt_first(struct wtime_mpi_clock *clock)
{
    clock->global = wtime_sync_clock_create(&clock->model);
    clock->past = calloc(1, sizeof *clock->past);
    if (!clock->past)
        return false;
    pthread_rwlock_init(&clock->past->lock, NULL);
    clock->past->history = wtimep_history_create(&clock->model);
    return clock->global && clock->past->history;
}

void wtimep_mpi_forget_models(struct wtime_mpi_clock *clock)
{
    wtime_sync_clock_destroy(clock->global);
    if (clock->past) {
        pthread_rwlock_destroy(&clock->past->lock);
        wtimep_history_destroy(clock->past->history);
    }
    free(clock->past);
}

wtime_sync_model wtimep_mpi_shown_model(const struct wtime_mpi_clock *clock)
{
    wtime_sync_model shown = clock->model;

    shown.offset.ns -= clock->origin_ns;
    return shown;
}

/* A fatal signal's handler waits while another thread writes the reports, which need the lock. */
static void remember(struct past *past, const wtime_sync_model *model, int64_t bound_ns)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_rwlock_wrlock(&past->lock);
    wtimep_history_add(past->history, model);
    past->worst_bound_ns = max_ns(past->worst_bound_ns, bound_ns);
    pthread_rwlock_unlock(&past->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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

    remember(clock->past, model, wtimep_mpi_bound(clock).ns);
    return wtimep_sync_clock_slew(clock->global, &shown, slew);
}

int64_t wtimep_mpi_map(const struct wtime_mpi_clock *clock, int64_t local_ns, int64_t *bound_ns)
{
    wtime_span bound;

    pthread_rwlock_rdlock(&clock->past->lock);

    const wtime_instant global =
        wtimep_history_map(clock->past->history, (wtime_instant){local_ns}, &bound);

    pthread_rwlock_unlock(&clock->past->lock);
    *bound_ns = bound.ns;
    return global.ns - clock->origin_ns;
}

wtime_span wtimep_mpi_bound(const struct wtime_mpi_clock *clock)
{
    return wtimep_sync_clock_bound(clock->global);
}

int64_t wtimep_mpi_worst_bound_ns(const struct wtime_mpi_clock *clock)
{
    const int64_t bound_ns = wtimep_mpi_bound(clock).ns;

    pthread_rwlock_rdlock(&clock->past->lock);

    const int64_t worst_ns = max_ns(bound_ns, clock->past->worst_bound_ns);

    pthread_rwlock_unlock(&clock->past->lock);
    return worst_ns;
}
