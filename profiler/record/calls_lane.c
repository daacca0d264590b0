/* A lane's exact sums, its streams of messages, and its saving. */
#include "private_config.h"

#include <string.h>

#include "calls_lane.h"

bool wtimep_lane_start(struct lane *lane, struct recorder *recorder)
{
    lane->recorder = recorder;
    lane->due_ns = lane->periodic_due_ns = INT64_MIN;
    lane->peers[0].peer = ANY_PEER;
    atomic_init(&lane->link_count, 1);
    return wtimep_sampler_start(lane);
}

/* The last byte of `to` stays a NUL. A signal handler may call this. */
static void copy_name(char to[FUNCTION_NAME_BYTES], const char *name)
{
    memcpy(to, name, strnlen(name, FUNCTION_NAME_BYTES - 1));
}

/* There is room for every function in every size class that it can have. */
struct row *wtimep_lane_find_row(struct lane *lane, unsigned size_class)
{
    const unsigned call = lane->event.call, key = row_key(call, size_class);
    const unsigned count = atomic_load_explicit(&lane->row_count, memory_order_relaxed);
    unsigned number = 0;

    while (number < count && lane->rows[number].key != key)
        number++;
    if (number == count) {
        /* All low bits of `min_ns` are set, so it is in range even if a saver sees half a store. */
        lane->rows[number] =
            (struct row){.key = key, .size_class = size_class, .min_ns = MAX_AMOUNT - 1};
        copy_name(lane->rows[number].function, lane->recorder->functions[call]);
        atomic_store_explicit(&lane->row_count, count + 1, memory_order_release);
    }
    lane->row_slots[row_slot(call, size_class)] = &lane->rows[number];
    return &lane->rows[number];
}

/* The table is at most half full, so the search ends. */
static size_t find_link(struct lane *lane, int peer)
{
    const unsigned count = atomic_load_explicit(&lane->link_count, memory_order_relaxed);
    size_t slot = (uint32_t)peer * UINT32_C(2654435761) >> (32 - LINK_SLOT_BITS);

    while (lane->link_slots[slot] && lane->peers[lane->link_slots[slot]].peer != peer)
        slot = (slot + 1) % (1 << LINK_SLOT_BITS);
    if (!lane->link_slots[slot] && count < MAX_LINKS) {
        lane->link_slots[slot] = (uint16_t)count;
        lane->peers[count].peer = peer;
        atomic_store_explicit(&lane->link_count, count + 1, memory_order_release);
    }
    return lane->link_slots[slot];
}

static uint64_t stream_key(struct operation message)
{
    return (uint64_t)message.peer << 34 | (uint64_t)message.kind << 32 | message.stream;
}

/* A stream that is not among the recent ones replaces the one that was used longest ago, and takes
 * over what that has seen. So the first LOGGED_STREAMS streams after each instant are logged. */
static struct recent_stream *find_recent(struct link *link, uint64_t key)
{
    struct recent_stream *oldest = link->streams;

    for (struct recent_stream *at = oldest; at < link->streams + LOGGED_STREAMS; at++) {
        if (at->key == key)
            return at;
        if (at->seen_ns < oldest->seen_ns)
            oldest = at;
    }
    oldest->key = key;
    return oldest;
}

/* A program that has too many streams takes a new tag for nearly every message, and such messages
 * need no ordinals to be told apart. */
static _Atomic uint32_t *find_count(struct registry *counters, uint64_t key)
{
    struct counter {
        struct registered registered;
        _Atomic uint32_t count;
    } *counter =
        registry_at(counters, key, counters->count < MAX_COUNTED_STREAMS ? sizeof *counter : 0);

    return counter ? &counter->count : NULL;
}

struct route wtimep_lane_route(struct lane *lane, struct operation message)
{
    if (!is_message(message) || has_wildcard(message))
        return (struct route){.message = message};

    const size_t number = find_link(lane, message.peer);

    return (struct route){message, 0, &lane->links[number][message.kind == OP_RECEIVE],
                          &lane->peers[number],
                          find_count(&lane->recorder->counters, stream_key(message))};
}

void wtimep_lane_log_message(struct lane *lane, struct operation message, struct moment moment)
{
    struct link *link = wtimep_lane_route(lane, message).link;

    if (!link)
        return;

    struct recent_stream *recent = find_recent(link, stream_key(message));

    if (recent->seen_ns < moment.passed_ns) {
        wtimep_log_start(lane, moment, recent->seen_ns, link->mark_ns, message);
        recent->seen_ns = moment.passed_ns;
    }
    link->mark_ns = moment.mpi_ns;
}

uint32_t wtimep_lane_recount(struct lane *lane, struct operation message, int change)
{
    _Atomic uint32_t *count = wtimep_lane_route(lane, message).count;

    return count ? atomic_fetch_add(count, (uint32_t)change) + (uint32_t)change : NO_ORDINAL;
}

void wtimep_lane_count_slowly(struct lane *lane, struct row *row, bool is_failed_poll)
{
    const struct recorder *recorder = lane->recorder;
    const struct event *event = &lane->event;

    if (atomic_load_explicit(&lane->recorder->modes, memory_order_relaxed) & MODE_PAUSED)
        return;
    row->tree_count++;
    row->tree_ns += event->exit_ns - event->entry_ns;
    lane->thread = recorder->add_to_tree(recorder->functions[event->call], event->entry_ns,
                                         event->exit_ns, is_failed_poll);
}

/* Each load pairs with the store that publishes an element. A sample refers to needs and a row that
 * were published before it, so the samples go first. */
#define PUT(kind, elements, count)                                                                 \
    sink->put(sink, kind, elements,                                                                \
              atomic_load_explicit(&(count), memory_order_acquire) * sizeof *(elements))

void wtimep_lane_save(struct lane *lane, struct record_sink *sink)
{
    /* This load and the fence pair with those of begin_change() and end_change(). */
    const unsigned changes = atomic_load_explicit(&lane->changes, memory_order_acquire);

    PUT(BLOCK_SAMPLES, lane->samples, lane->sample_count);
    PUT(BLOCK_NEEDS, lane->needs, lane->need_count);
    PUT(BLOCK_STARTS, lane->starts, lane->start_count);
    PUT(BLOCK_ROWS, lane->rows, lane->row_count);
    PUT(BLOCK_PEERS, lane->peers, lane->link_count);

    const struct event event = lane->event;
    struct record_lane header = {.level = lane->level,
                                 .thread = lane->thread,
                                 .has_dropped = lane->has_dropped ? 1 : 0,
                                 .is_paused =
                                     (bool)(atomic_load(&lane->recorder->modes) & MODE_PAUSED),
                                 .entry_ns = event.entry_ns,
                                 .exit_ns = lane->exit_ns,
                                 .polled_ns = lane->polled_ns,
                                 .peer = event.has_peer ? event.peer : -1,
                                 .tag = event.has_peer ? event.tag : -1};

    copy_name(header.function, lane->recorder->functions[event.call]);
    atomic_thread_fence(memory_order_acquire);
    header.is_torn =
        changes % 2 || changes != atomic_load_explicit(&lane->changes, memory_order_relaxed);
    sink->put(sink, BLOCK_LANE, &header, sizeof header);
}
