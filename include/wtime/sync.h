/* One clock across the ranks of any message-passing library. *Global* time is the OS clock of
 * rank 0; *local* time is the caller's. See wtime_sync(3). */
#ifndef WTIME_SYNC_INCLUDED
#define WTIME_SYNC_INCLUDED

#include <stddef.h>
#include <wtime.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WTIME_SYNC_OK = 0,
    WTIME_SYNC_ERR_ARGUMENT = 1,
    WTIME_SYNC_ERR_TRANSPORT = 2, /* a callback failed */
    WTIME_SYNC_ERR_MESSAGE = 3,   /* a message was malformed, or came out of turn */
    WTIME_SYNC_ERR_CLOCK = 4,     /* no steady clock could have given the readings */
    WTIME_SYNC_ERR_PEER = 5,      /* another rank failed */
    WTIME_SYNC_ERR_MEMORY = 6
};

/* How to reach the other ranks. Zero what you leave out. Later versions add fields at the end. */
typedef struct wtime_sync_transport {
    int rank, size;
    void *context; /* handed to the callbacks */

    /* Move exactly `size` bytes, in order, and return 0; or fail, and return anything else. */
    int (*send)(void *context, int peer, const void *bytes, size_t size);
    int (*receive)(void *context, int peer, void *bytes, size_t size);

    /* Optional: the local clock and its step, in place of wtime_now_reference(). */
    wtime_instant (*now)(void *context);
    wtime_span resolution;

    /* Optional: how far the drift between two clocks may vary, in place of 2e-6. */
    double wander;

    /* Only for a keeper: like `receive`, but once the local clock has passed `deadline`, it fails
     * and takes no bytes. A message that is already there is taken whatever the deadline. */
    int (*receive_by)(void *context, int peer, void *bytes, size_t size, wtime_instant deadline);
} wtime_sync_transport;

/* global = local + offset + drift * (local - epoch). All zeros is the model of rank 0 itself. */
typedef struct wtime_sync_model {
    wtime_instant epoch; /* local time at the end of the measurement */
    wtime_span offset;
    double drift;
    wtime_span error;      /* the most that the model can be off at the epoch */
    double error_growth;   /* and the most that this grows, per unit of time from the epoch */
    wtime_span round_trip; /* typical, to the next rank on the way to rank 0 */
    int64_t reserved[16];  /* what the next sync builds on */
} wtime_sync_model;

/* Every rank calls this, with `sizeof *transport` as `transport_size`. It takes about rank 0's
 * `budget`. `*model` is all zeros at first; a later call refines it, and a failure keeps it. */
WTIME_API int wtime_sync_measure(const wtime_sync_transport *transport, size_t transport_size,
                                 wtime_span budget, wtime_sync_model *model);

/* A static sentence for one of the results above. */
WTIME_API const char *wtime_sync_strerror(int result);

WTIME_API wtime_instant wtime_sync_to_global(const wtime_sync_model *model, wtime_instant local);
WTIME_API wtime_instant wtime_sync_to_local(const wtime_sync_model *model, wtime_instant global);

/* The most that `local`, a reading of wtime_now(), is off once it is mapped to global time. */
WTIME_API wtime_span wtime_sync_bound(const wtime_sync_model *model, wtime_instant local);

/* Global time that never goes back, while its model is replaced. */
typedef struct wtime_sync_clock wtime_sync_clock;

/* NULL if memory ran out. */
WTIME_API wtime_sync_clock *wtime_sync_clock_create(const wtime_sync_model *model);
WTIME_API void wtime_sync_clock_destroy(wtime_sync_clock *clock);

/* One caller at a time. If `model` is behind the last one, time stands until it has caught up. */
WTIME_API void wtime_sync_clock_set(wtime_sync_clock *clock, const wtime_sync_model *model);

/* Like wtime_sync_clock_set(), but time neither steps nor stands: it runs fast or slow for at least
 * `length`, until it is on `model`. Returns a local time by which it will be. */
WTIME_API wtime_instant wtime_sync_clock_slew(wtime_sync_clock *clock,
                                              const wtime_sync_model *model, wtime_span length);

/* From any thread, at any moment. Where 64-bit atomics are lock-free, it never waits. */
WTIME_API wtime_instant wtime_sync_clock_now(wtime_sync_clock *clock);

/* Keeps a model up to date by short resyncs, which cannot deadlock. One caller at a time. */
typedef struct wtime_sync_keeper wtime_sync_keeper;

/* Every rank calls this, with the model and the transport of wtime_sync_measure(). `sharers` is
 * NULL, or joins the ranks that read this rank's clock; then only its rank 0 needs a `transport`.
 * With an `interval` of 0, resyncs take under 0.1% of the time. */
WTIME_API int wtime_sync_keeper_create(const wtime_sync_transport *transport,
                                       const wtime_sync_transport *sharers, size_t transport_size,
                                       wtime_span interval, const wtime_sync_model *model,
                                       wtime_sync_keeper **keeper);
WTIME_API void wtime_sync_keeper_destroy(wtime_sync_keeper *keeper);

/* Call this after each operation that can wait. `synchronizes` says that no rank can leave that
 * operation before all have entered it. Returns 1 if `*model` has changed, and otherwise 0. */
WTIME_API int wtime_sync_keeper_resync(wtime_sync_keeper *keeper, int synchronizes,
                                       wtime_sync_model *model);

/* The local time before which wtime_sync_keeper_resync() does nothing, and need not be called. */
WTIME_API wtime_instant wtime_sync_keeper_due(const wtime_sync_keeper *keeper, int synchronizes);

#ifdef __cplusplus
}
#endif

#endif
