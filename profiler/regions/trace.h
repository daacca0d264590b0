/* How a thread records its calls.
 *
 * What a trace costs is mostly the page faults of its memory, so an event is packed into 8 bytes:
 * its path's number, the gap since the thread's previous event began, and its length. The rare
 * value that does not fit goes elsewhere, and nothing is rounded. A call takes its event when it
 * begins, so a full trace still holds the outer regions. */
#ifndef WTIME_TRACE_INCLUDED
#define WTIME_TRACE_INCLUDED

#include "nodes.h"

enum {
    GAP_BITS = 12,
    LONG_GAP = (1 << GAP_BITS) - 1, /* the next slot holds the start itself */
    POLLS_GAP = LONG_GAP - 1,       /* a run of failed polls: the next two hold its start and end */
    MAX_EVENT_SLOTS = 3
};
_Static_assert(MAX_PATHS <= 1 << (32 - GAP_BITS), "a path's number must fit beside the gap");

/* A length is 0 while open, then ns + 1, or else this plus an index into the long calls' ends.
 * A run of failed polls has their number there. */
#define LONG_CALL (UINT32_C(1) << 31)

union slot {
    struct {
        uint32_t path_and_gap;
        _Atomic uint32_t length;
    };
    int64_t start_ns;
    struct wide end_ns;
};

/* Filled by one thread, and never moved. */
struct chunk {
    struct chunk *next;
    uint64_t thread;
    int64_t last_start_ns; /* the thread's own; gaps begin at 0 in every chunk */
    size_t capacity;
    atomic_size_t used;
    union slot slots[];
};

extern atomic_size_t wtimep_trace_max_events;

/* Gives the thread credit for more events. False, having counted it, if the trace is full. */
bool wtimep_trace_extend(struct thread *thread);
void wtimep_trace_end_long_call(struct thread *thread, union slot *event, int64_t end_ns);

/* Like wtime_trace_limit(), unless the program has called that. */
void wtimep_trace_default_limit(size_t max_events);

/* Under the lock. The second is for the child of a fork. */
void wtimep_trace_retire(struct thread *thread);
void wtimep_trace_restart(void);

static inline bool trace_is_on(void)
{
    return atomic_load_explicit(&wtimep_trace_max_events, memory_order_relaxed) != 0;
}

/* The thread must have credit. */
ALWAYS_INLINE union slot *begin_event(struct thread *thread, const struct node *node,
                                      int64_t start_ns)
{
    struct chunk *chunk = thread->chunk;
    size_t used = atomic_load_explicit(&chunk->used, memory_order_relaxed);
    union slot *event = &chunk->slots[used++];
    uint64_t gap_ns = (uint64_t)(start_ns - chunk->last_start_ns);

    thread->credit--;
    if (gap_ns >= POLLS_GAP) {
        gap_ns = LONG_GAP;
        chunk->slots[used++].start_ns = start_ns;
    }
    event->path_and_gap = node->path_number << GAP_BITS | (uint32_t)gap_ns;
    atomic_store_explicit(&event->length, 0, memory_order_relaxed);
    /* Pairs with the load of `used` in walk_chunk(). */
    atomic_store_explicit(&chunk->used, used, memory_order_release);
    chunk->last_start_ns = start_ns;
    return event;
}

/* The store pairs with the load in end_ns_of(). */
ALWAYS_INLINE void end_event(struct thread *thread, union slot *event, int64_t ns, int64_t end_ns)
{
    if ((uint64_t)ns < LONG_CALL - 1)
        atomic_store_explicit(&event->length, (uint32_t)ns + 1, memory_order_release);
    else
        wtimep_trace_end_long_call(thread, event, end_ns);
}

#endif
