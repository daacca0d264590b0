/* Short resyncs, which ranks try by themselves whenever they are likely to be together. */
#ifndef WTIME_RESYNC_INCLUDED
#define WTIME_RESYNC_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

struct resync_setup {
    /* `tree` joins the leaders, one rank for each clock, numbered as in wtime_sync_measure(). It is
     * unused on the other ranks. `group` joins the ranks of one clock, with the leader as 0. Its
     * size is 1 where they need no models. Neither `send` may ever wait for the receiver. */
    wtime_sync_transport tree, group;

    /* In place of their `receive`: takes the next message, of at most `size` bytes, and returns 0;
     * or fails once the local clock has passed `deadline_ns`. */
    int (*receive)(void *context, int peer, void *bytes, size_t size, int64_t deadline_ns);

    /* These are the same on all ranks. */
    int clocks;
    wtime_span round_trip; /* the longest in the tree */
    wtime_span interval;   /* 0 to let the share of 0.1% decide */
};

struct resync_totals {
    int64_t met, missed; /* rounds */
    wtime_span spent;
};

struct resync;

/* In all of these, `model` is what wtime_sync_measure() or a resync last left on this rank. */

/* Returns NULL if memory ran out. It sends nothing. */
WTIME_API struct resync *wtimep_resync_create(const struct resync_setup *setup,
                                              const wtime_sync_model *model);

/* For how long wtimep_resync_try() is sure to do nothing. */
WTIME_API wtime_span wtimep_resync_idle(const struct resync *resync, const wtime_sync_model *model,
                                        bool synchronizes);

/* For the end of a collective call of all ranks. `synchronizes` says that no rank can leave that
 * call before all have entered it. Returns whether `*model` has changed. It always returns soon,
 * whatever the other ranks do. One caller at a time. */
WTIME_API bool wtimep_resync_try(struct resync *resync, wtime_sync_model *model, bool synchronizes);

WTIME_API struct resync_totals wtimep_resync_totals(const struct resync *resync);

/* Missed rounds may have left messages in the transport. */
WTIME_API void wtimep_resync_destroy(struct resync *resync);

#endif
