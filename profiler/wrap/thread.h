/* What the wrappers keep for a thread, and how they begin and end its event. */
#ifndef WTIME_WRAP_THREAD_INCLUDED
#define WTIME_WRAP_THREAD_INCLUDED

#include "cpu_use.h"
#include "objects.h"
#include "preload/wrap.h"

enum { CACHE_BITS = 4, MAX_KEPT_REQUESTS = 256 };

/* The answer to the thread's latest question about a handle. Whoever frees a handle clears it in
 * all threads, which a correct program does only while no other thread uses that handle. */
struct cached {
    _Atomic mpi_handle handle;
    union {
        struct object *object; /* of a communicator */
        int64_t bytes;         /* of a datatype */
    };
};

enum cache { COMM_CACHE, TYPE_CACHE, CACHES };

struct mpi_thread {
    struct cached caches[CACHES][1 << CACHE_BITS];
    struct lane lane;
    struct object spare; /* for an object that is being freed, or is not known */

    /* What is known of the current call from before it; see looks_ahead(). */
    bool has_looked_ahead;
    struct operation operations[2]; /* its send and its receive */
    int64_t bytes;

    mpi_handle requests[MAX_KEPT_REQUESTS]; /* as the current call got them */
    int request_count;
    struct cpu_use cpu_use;
    atomic_bool is_taken;
    struct mpi_thread *next;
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

/* Before a handle is freed. */
void wtimep_uncache(enum cache cache, mpi_handle handle);

/* A rank that reads or writes by itself is working, and may be the cause of the others' waiting. */
#define HOOKS_OWN_IO NOTHING, wtimep_end_alone(thread, STATE_WORKING)
#define HOOKS_QUICK NOTHING, wtimep_end_alone(thread, STATE_INSIDE)
#define HOOKS_OPAQUE NOTHING, wtimep_end_alone(thread, STATE_UNSPLIT)

/* Returns the calling thread's state, or NULL if memory ran out. */
HOT struct mpi_thread *begin_event(unsigned call, const void *caller)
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

HOT void stamp_entry(struct mpi_thread *thread)
{
    thread->lane.event.entry_ns = wtime_now_unordered().ns;
}

/* Whatever the CPU reorders, a call does not end before it begins. */
HOT void stamp_exit(struct mpi_thread *thread)
{
    struct event *event = &thread->lane.event;
    const int64_t now_ns = wtime_now_unordered().ns;

    event->exit_ns = now_ns > event->entry_ns ? now_ns : event->entry_ns;
}

/* Spreads both small integers and aligned addresses over that many bits. */
HOT size_t hash_of_handle(mpi_handle handle, int bits)
{
    return (uint32_t)handle * UINT32_C(2654435761) >> (32 - bits);
}

HOT struct cached *cached_for(struct mpi_thread *thread, enum cache cache, mpi_handle handle)
{
    return &thread->caches[cache][hash_of_handle(handle, CACHE_BITS)];
}

HOT bool holds(const struct cached *cached, mpi_handle handle)
{
    return atomic_load_explicit(&cached->handle, memory_order_relaxed) == handle;
}

/* For the argument of a call that has succeeded. It never returns NULL. */
HOT struct object *comm_of(struct mpi_thread *thread, mpi_handle argument)
{
    const mpi_handle comm = mpi_argument(argument);
    const struct cached *cached = cached_for(thread, COMM_CACHE, comm);

    return UNLIKELY(!holds(cached, comm)) ? wtimep_learn_comm(thread, comm) : cached->object;
}

/* Another thread may free a call's communicator or datatype once it knows that the call has begun.
 * So where there are threads, MPI is asked about those before the call. A communicator that is not
 * in the table may be invalid, which the call itself has to find out. */
HOT bool looks_ahead(struct mpi_thread *thread, mpi_handle argument)
{
    if (!thread || LIKELY(!thread->lane.recorder->is_threaded))
        return false;

    const mpi_handle comm = mpi_argument(argument);

    return thread->has_looked_ahead = (comm && holds(cached_for(thread, COMM_CACHE, comm), comm)) ||
                                      wtimep_is_listed(comm);
}

/* The two halves of a size that a `before` hook may find, and an `after` hook uses. */
#define SIZE_AHEAD(size) (void)(thread->bytes = (size))
#define SIZE_KNOWN(size) (UNLIKELY(thread->has_looked_ahead) ? thread->bytes : (size))

#endif
