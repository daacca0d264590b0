/* What the wrappers keep for a thread, and how they begin and end its event. */
#ifndef WTIME_WRAP_THREAD_INCLUDED
#define WTIME_WRAP_THREAD_INCLUDED

#include "cpu_use.h"
#include "objects.h"
#include "preload/wrap.h"

enum { ROUTE_BITS = 7, MAX_KEPT_REQUESTS = 256 };

/* The send or the receive of a point-to-point call, by the arguments that the program gave. */
struct half {
    mpi_handle comm;
    int peer, tag;
    uint64_t generation; /* of the objects, or 0 if the route holds for this call alone */
    struct route route;
    struct object *held; /* the communicator of a wildcard receive */
    bool is_unchecked;   /* the communicator is not known to be valid, so there is no route yet */
};

struct mpi_thread {
    struct lane lane;
    struct object spare; /* for an object that is being freed, or is not known */

    struct half halves[2][1 << ROUTE_BITS]; /* a cache of sends, and one of receives */
    const struct half *awaited[2];          /* by a call that `has_peer`; either may be NULL */
    mpi_handle collective_comm;             /* of the latest blocking collective */
    uint16_t collective_call;
    bool collective_needs_all;
    int64_t status[MPI_STATUS_BYTES / sizeof(int64_t)];

    mpi_handle requests[MAX_KEPT_REQUESTS]; /* as the current call got them */
    int request_count;
    struct watched *watched; /* with as many statuses after them; see requests.h */
    int watched_count, watched_capacity;

    struct cpu_use cpu_use;
    struct mpi_thread *next, *next_unused;
};

/* This library is always loaded at the start, so it can have the quickest kind of variable. */
extern _Thread_local struct mpi_thread *wtimep_mpi_thread
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Gives the calling thread its state. NULL if memory ran out. */
struct mpi_thread *wtimep_adopt_thread(void);

/* The list of all states. Safe in a signal handler. */
struct mpi_thread *wtimep_first_thread(void);

/* Ends the event of a call that needs no other rank. */
void wtimep_end_alone(struct mpi_thread *thread, enum sample_state state);

/* A rank that reads or writes by itself is working, and may be the cause of the others' waiting. */
#define HOOKS_OWN_IO NOTHING, wtimep_end_alone(thread, STATE_WORKING)
#define HOOKS_OPAQUE NOTHING, wtimep_end_alone(thread, STATE_UNSPLIT)

/* Returns the calling thread's state, or NULL if memory ran out. */
ALWAYS_INLINE struct mpi_thread *begin_event(unsigned call, const void *caller)
{
    struct mpi_thread *thread = wtimep_mpi_thread;

    if (UNLIKELY(!thread) && !(thread = wtimep_adopt_thread()))
        return NULL;
    thread->lane.event.call = (uint16_t)call;
    thread->lane.event.has_peer = thread->lane.event.completes_requests = false;
    thread->lane.event.caller = caller;
    return thread;
}

#define BEGIN_EVENT(is_measured, call)                                                             \
    (LIKELY(is_measured) ? begin_event(call, __builtin_return_address(0)) : NULL)

ALWAYS_INLINE void stamp_entry(struct mpi_thread *thread)
{
    thread->lane.event.entry_ns = wtime_now_unordered().ns;
}

/* Whatever the CPU reorders, a call does not end before it begins. */
ALWAYS_INLINE void stamp_exit(struct mpi_thread *thread)
{
    struct event *event = &thread->lane.event;
    const int64_t now_ns = wtime_now_unordered().ns;

    event->exit_ns = now_ns > event->entry_ns ? now_ns : event->entry_ns;
}

#endif
