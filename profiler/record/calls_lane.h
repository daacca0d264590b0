/* How a thread keeps its MPI calls. It knows no MPI: a wrapper fills in the lane's event, and then
 * calls lane_begin(), one lane_start_*() for each operation that the call started, and lane_end().
 *
 * Counts and times are summed exactly. Waiting is found from samples (instants.h), for which no
 * timer is needed, since a call sees that an instant has passed before its exit. Only the lane's
 * own thread writes to it, and any thread may save it at any moment. */
#ifndef WTIME_CALLS_LANE_INCLUDED
#define WTIME_CALLS_LANE_INCLUDED

#include <stdatomic.h>

#include "calls.h"
#include "clock/clock.h"
#include "instants.h"
#include "registry.h"

enum {
    LOGGED_STREAMS = 16, /* for each peer and direction, after each instant */
    MAX_COUNTED_STREAMS = 1 << 15,
    MAX_ROWS = 4096,
    MAX_CALLS = 512,
    ROW_SLOTS = 2 * MAX_CALLS,
    LINK_SLOT_BITS = 12,
    MAX_LINKS = 1 << (LINK_SLOT_BITS - 1),
    GROUP_SLOTS = 256
};

/* Why a call cannot simply be added to its row. */
enum counting_mode { MODE_PAUSED = 1, MODE_TREE = 2 };

struct lane;

/* What the lanes of one rank share. */
struct recorder {
    int ranks;
    bool is_threaded;
    atomic_uint modes;
    struct registry counters;     /* of the streams of messages */
    const char *const *functions; /* the names of the events' calls */

    /* These are called only when something is due. */
    int64_t (*to_job_time)(int64_t local_ns);
    uint16_t (*find_site)(const struct lane *lane); /* of the lane's event */
    int64_t (*do_periodic_work)(int64_t local_ns);  /* returns when it is next due */

    /* This one is called for each call under MODE_TREE, and returns the thread's number. */
    int (*add_to_tree)(const char *name, int64_t entry_ns, int64_t exit_ns, bool is_failed_poll);
};

struct event {
    uint16_t call;
    bool has_peer, completes_requests;
    int peer, tag;
    const void *caller;
    int64_t entry_ns, exit_ns;
};

/* What a lane knows of its messages to one rank, or from it. A stream has *seen* an instant if it
 * has had a start since then. Only the streams that were used last are remembered. */
struct link {
    int64_t mark_ns; /* the lane's `mpi_ns` at the latest start */
    struct recent_stream {
        uint64_t key;
        int64_t seen_ns;
    } streams[LOGGED_STREAMS];
};

/* All that a lane needs to count the messages of one stream. The pointers are NULL unless the
 * message is a send or a receive without a wildcard. */
struct route {
    struct operation message;
    int64_t seen_ns; /* at most what the stream has seen */
    struct link *link;
    struct traffic *traffic;
    _Atomic uint32_t *count; /* also NULL if the rank has too many streams to count them all */
};

/* A lane's fields of these names at the start of an operation. */
struct moment {
    int64_t entry_ns, passed_ns, mpi_ns;
};

/* The collectives of one communicator, window or file. MPI lets one thread at a time use them. */
struct collectives {
    uint32_t stream;  /* the same on all members */
    uint32_t members; /* a hash of them */
    uint32_t ordinal;
    int32_t member; /* this rank's number among them */
    int64_t seen_ns;
};

struct lane {
    struct event event;
    struct recorder *recorder;
    int64_t due_ns;          /* nothing is sampled before this local time */
    int64_t passed_ns;       /* just after the latest instant that was sampled, in job time */
    int64_t exit_ns;         /* of the latest call that has ended */
    int64_t mpi_ns;          /* all the time in calls that communicate */
    int64_t world_mark_ns;   /* `mpi_ns` when all ranks last left a collective together */
    int64_t long_ns;         /* a call that takes this long is like those that get sampled */
    const void *long_caller; /* of the latest such call */

    /* The latest run of failed polls. */
    int64_t poll_begin_ns, polled_ns;
    int64_t poll_credit_ns; /* the time in its latest tight loop's calls, less its work */
    int64_t yielded_ns;     /* the time in sched_yield() since the latest poll */
    bool is_polling, has_polled_samples;

    int64_t own_pause_ns;      /* the latest time for which wtime itself held the thread up */
    int64_t own_pause_mark_ns; /* `mpi_ns` at that pause */

    /* The requests that the thread has started since it last completed any. */
    unsigned open_kinds; /* a bit for each kind of operation */
    struct operation open_collective;

    int level, thread;
    int64_t periodic_due_ns;
    int64_t site_entry_ns; /* of the event for which `site` was found */
    uint16_t site;
    unsigned dropped_bits; /* the starts of all but one in 2^this peers are left out */
    bool has_dropped;

    /* A saver reads each count before the elements. `changes` is odd while elements move. */
    atomic_uint changes;
    atomic_uint sample_count, need_count, start_count, row_count, link_count;
    struct sample *samples;
    struct operation *needs;
    struct start *starts;

    struct row *row_slots[ROW_SLOTS];
    uint16_t link_slots[1 << LINK_SLOT_BITS];
    struct {
        int64_t mark_ns, seen_ns;
    } groups[GROUP_SLOTS]; /* by a hash of the members, and so shared by their communicators */
    struct row rows[MAX_ROWS];
    struct traffic peers[MAX_LINKS]; /* the first stands for the peers that found no room */
    struct link links[MAX_LINKS][2]; /* to and from each of those */
};

/* calls_lane.c. A lane is zeroed at first, and lives as long as the process. Starting it fails if
 * memory runs out. */
bool wtimep_lane_start(struct lane *lane, struct recorder *recorder);
void wtimep_lane_save(struct lane *lane, struct record_sink *sink);
struct row *wtimep_lane_find_row(struct lane *lane, unsigned size_class);
struct route wtimep_lane_route(struct lane *lane, struct operation message);
void wtimep_lane_count_slowly(struct lane *lane, struct row *row, bool is_failed_poll);

/* Logs a start of a message that has been counted, as of a moment that may be past. */
void wtimep_lane_log_message(struct lane *lane, struct operation message, struct moment moment);

/* Adds `change` to the count of the message's stream, and returns the new count. */
uint32_t wtimep_lane_recount(struct lane *lane, struct operation message, int change);

/* calls_sampler.c */
bool wtimep_sampler_start(struct lane *lane);
void wtimep_sample_computing(struct lane *lane);
void wtimep_sample_call(struct lane *lane, const struct row *row, enum sample_state state,
                        const struct operation *needs, size_t need_count);
void wtimep_log_start(struct lane *lane, struct moment moment, int64_t seen_ns, int64_t mark_ns,
                      struct operation operation);
void wtimep_end_polling(struct lane *lane);
void wtimep_sample_own_pause(struct lane *lane, int64_t ns);

ALWAYS_INLINE unsigned row_key(unsigned call, unsigned size_class)
{
    return (call + 1) * SIZE_CLASSES + size_class;
}

/* The rows without a size class have a slot each, and the others share the rest. */
ALWAYS_INLINE size_t row_slot(unsigned call, unsigned size_class)
{
    return size_class == NO_SIZE_CLASS ? call : MAX_CALLS + (call + 97 * size_class) % MAX_CALLS;
}

ALWAYS_INLINE struct row *lane_row(struct lane *lane, unsigned size_class)
{
    struct row *row = lane->row_slots[row_slot(lane->event.call, size_class)];

    if (UNLIKELY(!row || (size_class != NO_SIZE_CLASS &&
                          row->key != row_key(lane->event.call, size_class))))
        return wtimep_lane_find_row(lane, size_class);
    return row;
}

/* The stream of the messages with that tag on a communicator. */
ALWAYS_INLINE uint32_t tag_stream(const struct collectives *communicator, int tag)
{
    if (tag < 0)
        return ANY_STREAM;
    return (uint32_t)tag + communicator->stream / 2;
}

ALWAYS_INLINE uint32_t count_up(const struct recorder *recorder, _Atomic uint32_t *counter)
{
    if (UNLIKELY(!counter))
        return NO_ORDINAL;
    if (UNLIKELY(recorder->is_threaded))
        return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed) + 1;

    const uint32_t value = atomic_load_explicit(counter, memory_order_relaxed) + 1;

    atomic_store_explicit(counter, value, memory_order_relaxed);
    return value;
}

ALWAYS_INLINE bool has_wildcard(struct operation message)
{
    return message.peer == ANY_PEER || message.stream == ANY_STREAM;
}

ALWAYS_INLINE struct moment lane_now(const struct lane *lane)
{
    return (struct moment){lane->event.entry_ns, lane->passed_ns, lane->mpi_ns};
}

ALWAYS_INLINE void lane_begin(struct lane *lane)
{
    if (UNLIKELY(lane->event.entry_ns >= lane->due_ns))
        wtimep_sample_computing(lane);
}

/* Counts the route's next message, and returns it as a need. */
ALWAYS_INLINE struct operation lane_start_message(struct lane *lane, struct route *route,
                                                  int64_t bytes)
{
    if (UNLIKELY(!route->link))
        return route->message;
    route->message.ordinal = count_up(lane->recorder, route->count);
    if (UNLIKELY(route->seen_ns < lane->passed_ns)) {
        wtimep_lane_log_message(lane, route->message, lane_now(lane));
        route->seen_ns = lane->passed_ns;
    }
    route->link->mark_ns = lane->mpi_ns;
    if (route->message.kind == OP_SEND) {
        route->traffic->messages++;
        route->traffic->bytes += bytes;
    }
    return route->message;
}

/* The call leaves the operation to a request. Its data may then move only while the thread is in
 * MPI, until lane_complete_requests(). */
ALWAYS_INLINE void lane_leave_open(struct lane *lane, struct operation operation)
{
    lane->open_kinds |= 1U << operation.kind;
    if (UNLIKELY(is_collective(operation)))
        lane->open_collective = operation;
}

ALWAYS_INLINE void lane_complete_requests(struct lane *lane)
{
    lane->open_kinds = 0;
    lane->open_collective.kind = OP_NONE;
}

ALWAYS_INLINE int64_t *group_mark(struct lane *lane, const struct collectives *collectives)
{
    return &lane->groups[collectives->members % GROUP_SLOTS].mark_ns;
}

/* Counts a collective, and returns it as a need of all members. */
ALWAYS_INLINE struct operation lane_start_collective(struct lane *lane,
                                                     struct collectives *collectives)
{
    const struct operation operation = {OP_COLLECTIVE, collectives->stream, ++collectives->ordinal,
                                        collectives->member};

    if (UNLIKELY(collectives->seen_ns < lane->passed_ns)) {
        wtimep_log_start(lane, lane_now(lane), collectives->seen_ns, *group_mark(lane, collectives),
                         operation);
        collectives->seen_ns = lane->passed_ns;
    }
    *group_mark(lane, collectives) = lane->mpi_ns;
    return operation;
}

/* After the end of a collective that no member leaves before all have come. Whatever held this
 * thread up before then cannot make it later than the other members from then on. */
ALWAYS_INLINE void lane_synchronized(struct lane *lane, const struct collectives *collectives,
                                     bool is_world)
{
    *group_mark(lane, collectives) = lane->mpi_ns;
    if (is_world)
        lane->world_mark_ns = lane->mpi_ns;
}

/* The part of lane_end() that comes before the sample. */
ALWAYS_INLINE void lane_count(struct lane *lane, struct row *row, enum sample_state state)
{
    const int64_t ns = lane->event.exit_ns - lane->event.entry_ns;

    if (UNLIKELY(atomic_load_explicit(&lane->recorder->modes, memory_order_relaxed))) {
        wtimep_lane_count_slowly(lane, row, state == STATE_POLLING);
    } else {
        if (UNLIKELY(ns < row->min_ns))
            row->min_ns = ns;
        if (UNLIKELY(ns > row->max_ns))
            row->max_ns = ns;
        row->count++;
        row->total_ns += ns;
    }
    lane->exit_ns = lane->event.exit_ns;
    if (state == STATE_WORKING)
        return;
    lane->mpi_ns += ns;
    if (UNLIKELY(ns > lane->long_ns))
        lane->long_caller = lane->event.caller;
}

ALWAYS_INLINE bool lane_is_due(const struct lane *lane)
{
    return UNLIKELY(lane->event.exit_ns >= lane->due_ns);
}

ALWAYS_INLINE void lane_end(struct lane *lane, unsigned size_class, enum sample_state state,
                            const struct operation *needs, size_t need_count)
{
    struct row *row = lane_row(lane, size_class);

    lane_count(lane, row, state);
    if (lane_is_due(lane))
        wtimep_sample_call(lane, row, state, needs, need_count);
}

enum {
    SHORT_GAP_NS = 2000,
    WRAPPER_NS = 200 /* the most that the wrappers' own code takes between two calls' stamps */
};

/* The part of a gap between two polls that is the program's work. A thread that does little in the
 * gap but yield its CPU is waiting, however long that takes. */
ALWAYS_INLINE int64_t work_in_gap_ns(const struct lane *lane, int64_t gap_ns)
{
    if (lane->yielded_ns && gap_ns - lane->yielded_ns <= SHORT_GAP_NS)
        return 0;
    return gap_ns > WRAPPER_NS ? gap_ns - WRAPPER_NS : 0;
}

/* For a poll, in place of lane_begin(). It returns the state for lane_end().
 *
 * Failed polls with no other call between them are one wait, up to and including the poll that
 * succeeds. A gap between two of them counts as time in MPI if the work in it is short, and if the
 * polls so far took longer than the work between them. Otherwise the program is computing, and only
 * looks at its messages now and then. The longer a tight loop has run, the longer a gap it can
 * take, as for an interrupt. */
ALWAYS_INLINE enum sample_state lane_begin_poll(struct lane *lane, bool has_failed)
{
    const struct event *event = &lane->event;
    const int64_t gap_ns = event->entry_ns > lane->exit_ns ? event->entry_ns - lane->exit_ns : 0;
    const int64_t ns = event->exit_ns - event->entry_ns;
    const bool goes_on = lane->is_polling && lane->polled_ns == lane->exit_ns;
    const int64_t work_ns = work_in_gap_ns(lane, gap_ns);

    if (!goes_on) {
        if (UNLIKELY(lane->has_polled_samples))
            wtimep_end_polling(lane);
        lane->poll_begin_ns = event->entry_ns;
    }
    if (goes_on && work_ns <= lane->poll_credit_ns + ns &&
        work_ns <= SHORT_GAP_NS + lane->poll_credit_ns / 2) {
        if (!(atomic_load_explicit(&lane->recorder->modes, memory_order_relaxed) & MODE_PAUSED))
            lane_row(lane, NO_SIZE_CLASS)->between_polls_ns += gap_ns;
        lane->poll_credit_ns += ns - work_ns;
        lane->mpi_ns += gap_ns;
    } else {
        lane_begin(lane);
        lane->poll_credit_ns = ns;
    }
    lane->polled_ns = event->exit_ns;
    lane->is_polling = has_failed;
    lane->yielded_ns = 0;
    if (!has_failed && UNLIKELY(lane->has_polled_samples))
        wtimep_end_polling(lane);
    return has_failed ? STATE_POLLING : STATE_INSIDE;
}

/* The same for a call that has a polling form, with its `flag`, and a waiting one, with NULL. */
ALWAYS_INLINE enum sample_state lane_begin_wait(struct lane *lane, const int *flag)
{
    if (flag)
        return lane_begin_poll(lane, !*flag);
    lane_begin(lane);
    return STATE_INSIDE;
}

#endif
