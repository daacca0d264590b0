/* The trace's memory and limit, and the walk over it. trace.h has the layout. */
#include "private_config.h"

#include <errno.h>
#include <string.h>

#include "trace.h"

/* A thread's next chunk adds a part to what it has, so that little lies unused. */
enum { MIN_CHUNK_SLOTS = 16, MAX_CHUNK_SLOTS = 1 << 15, GROWTH_FRACTION = 8 };

atomic_size_t wtimep_trace_max_events;

/* Written under the lock. */
static struct arena arena;
static atomic_size_t granted_events;
static struct chunk *first, *last;
static struct chunk *last_inherited; /* a child leaves its parent's chunks alone, to fork quickly */
static int64_t *long_ends_ns;
static size_t long_calls, long_capacity;
static bool limit_was_set;

void wtime_trace_limit(size_t max_events)
{
    wtimep_lock(PROFILE_LOCK);
    limit_was_set = true;
    wtimep_trace_max_events = max_events;
    wtimep_unlock(PROFILE_LOCK);
    if (max_events)
        wtimep_profile_note_use();
}

void wtimep_trace_default_limit(size_t max_events)
{
    wtimep_lock(PROFILE_LOCK);
    if (!limit_was_set)
        wtimep_trace_max_events = max_events;
    wtimep_unlock(PROFILE_LOCK);
    wtimep_profile_note_use();
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t events_left(void)
{
    const size_t limit = wtimep_trace_max_events;

    return limit - smaller(limit, granted_events);
}

static size_t events_that_fit(const struct chunk *chunk)
{
    return chunk ? (chunk->capacity - chunk->used) / MAX_EVENT_SLOTS : 0;
}

static void add_chunk(struct thread *thread)
{
    const size_t capacity =
        smaller(MIN_CHUNK_SLOTS + thread->slots / GROWTH_FRACTION, MAX_CHUNK_SLOTS);
    struct chunk *chunk =
        wtimep_arena_allocate(&arena, sizeof *chunk + capacity * sizeof *chunk->slots);

    if (!chunk) {
        /* Call it full, rather than have every later region try again. */
        wtimep_trace_max_events = granted_events ? granted_events : 1;
        return;
    }
    wtimep_prefault(chunk->slots, capacity * sizeof *chunk->slots);
    *chunk = (struct chunk){.thread = thread->number, .capacity = capacity};
    *(last ? &last->next : &first) = chunk;
    last = thread->chunk = chunk;
    thread->slots += capacity;
}

static void grant_credit(struct thread *thread)
{
    if (events_left() && !events_that_fit(thread->chunk))
        add_chunk(thread);
    thread->credit = smaller(events_left(), events_that_fit(thread->chunk));
    granted_events += thread->credit;
}

bool wtimep_trace_extend(struct thread *thread)
{
    if (events_left()) {
        const int saved_errno = errno;

        wtimep_lock(PROFILE_LOCK);
        grant_credit(thread);
        wtimep_unlock(PROFILE_LOCK);
        errno = saved_errno;
    }
    if (!thread->credit)
        wide_add(&thread->losses[DROPPED], 1);
    return thread->credit != 0;
}

void wtimep_trace_end_long_call(struct thread *thread, union slot *event, int64_t end_ns)
{
    const int saved_errno = errno;

    wtimep_lock(PROFILE_LOCK);
    if (long_calls == long_capacity && long_calls < LONG_CALL / 2) {
        int64_t *larger = wtimep_arena_allocate(&arena, (2 * long_capacity + 1) * sizeof *larger);

        if (larger) {
            if (long_calls)
                memcpy(larger, long_ends_ns, long_calls * sizeof *larger);
            long_ends_ns = larger;
            long_capacity = 2 * long_capacity + 1;
        }
    }
    if (long_calls < long_capacity) {
        event->length = LONG_CALL + (uint32_t)long_calls;
        long_ends_ns[long_calls++] = end_ns;
    } else {
        wide_add(&thread->losses[DROPPED], 1);
    }
    wtimep_unlock(PROFILE_LOCK);
    errno = saved_errno;
}

void wtimep_trace_retire(struct thread *thread)
{
    granted_events -= thread->credit;
}

void wtimep_trace_restart(void)
{
    last_inherited = last;
    granted_events = long_calls = 0;
}

/* A walk shows the trace as it stood at `now`, so the events of a running thread still nest. */
struct walk {
    int (*visit)(const wtime_trace_event *event, void *context);
    void *context;
    wtime_instant now;
};

/* INT64_MAX while it is open. */
static int64_t end_ns_of(const union slot *event, int64_t start_ns)
{
    const uint32_t length = event->length;

    if (length < LONG_CALL)
        return length ? start_ns + length - 1 : INT64_MAX;
    wtimep_lock(PROFILE_LOCK);

    const int64_t end_ns = long_ends_ns[length - LONG_CALL];

    wtimep_unlock(PROFILE_LOCK);
    return end_ns;
}

static int walk_chunk(const struct walk *walk, struct chunk *chunk)
{
    union slot *slot = chunk->slots, *const end = slot + chunk->used;
    struct walked_event walked = {.event.thread = chunk->thread};
    wtime_trace_event *event = &walked.event;
    int result = 0;

    while (slot < end && !result) {
        const union slot *packed = slot++;
        const uint32_t gap_ns = packed->path_and_gap & LONG_GAP;

        event->start.ns = gap_ns >= POLLS_GAP ? slot++->start_ns : event->start.ns + gap_ns;
        if (event->start.ns > walk->now.ns)
            break;
        walked.path_number = packed->path_and_gap >> GAP_BITS;
        walked.polls = gap_ns == POLLS_GAP ? packed->length : 0;
        event->name = wtimep_paths_name(walked.path_number);
        event->end.ns = walked.polls ? wide_load(&slot++->end_ns, memory_order_relaxed)
                                     : end_ns_of(packed, event->start.ns);
        /* The end of a run that is still growing may be read half changed, on a 32-bit CPU. */
        event->open = event->end.ns > walk->now.ns || event->end.ns < event->start.ns;
        if (event->open)
            event->end = walk->now;
        result = walk->visit(event, walk->context);
    }
    return result;
}

int wtime_trace_walk(int (*visit)(const wtime_trace_event *event, void *context), void *context)
{
    wtimep_lock(PROFILE_LOCK);

    const struct walk walk = {.visit = visit, .context = context, .now = wtime_now()};
    struct chunk *chunk = last_inherited ? last_inherited->next : first, *const final = last;
    int result = 0;

    wtimep_unlock(PROFILE_LOCK);
    for (; chunk && !result; chunk = chunk == final ? NULL : chunk->next)
        result = walk_chunk(&walk, chunk);
    return result;
}
