/* A thread that is inside a call at an instant *waits* for a start that the call needs, that comes
 * after the instant and before the call's exit, and whose ordinal is not above the call's own.
 * Failing that, it waits for a needed peer that is outside MPI with open requests and comes back
 * before the exit, since data may move only inside MPI. Otherwise its time is transfer, unless
 * something that it may have waited for is not known. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>

#include "graph.h"
#include "record/instants.h"

enum {
    FILTER_BITS = 1 << 20,
    MAX_STAMP_ERROR_NS = 1000, /* between two processes that read one OS clock */
    STAMP_ERROR_PART = 16,     /* a short call is allowed only this part of its length for that */
    MAX_STARTS_TRIED = 16,     /* of one rank's threads, for one need */
    MAX_PASSED_OVER = 256      /* members, in a search that may have many to pass over */
};

/* In place of a lane that comes back to MPI, for a rank that has a thread there already. */
#define IN_MPI UINT32_MAX

/* A start, filed under a key by which needs look for it. It is the first of its thread and stream
 * after each instant from `first` to `instant`. */
struct note {
    uint64_t key;
    int64_t start_ns;
    struct operation operation;
    float prior_mpi_ns;
    uint32_t lane;
    int32_t first, instant;
};

static uint64_t key_of(uint32_t kind, int32_t rank, uint32_t stream)
{
    return (uint64_t)(uint32_t)rank << 35 | (uint64_t)kind << 32 | stream;
}

static uint64_t filter_bit(uint64_t key, int instant)
{
    return mix(mix(key) + (unsigned)instant) % FILTER_BITS;
}

static void await(struct graph *graph, int32_t rank, uint32_t stream, int instant)
{
    const uint64_t bit = filter_bit(key_of(OP_COLLECTIVE, rank, stream), instant);

    graph->awaited[bit / 64] |= UINT64_C(1) << bit % 64;
}

#define EACH_NEED(need, lane, instant)                                                             \
    for (const struct operation *                                                                  \
             need = (lane)->needs + (lane)->seen[instant].first_need, /* NOLINT */                 \
             *last = (need) + (lane)->seen[instant].need_count;                                    \
         (need) < last; (need)++)

static void index_lane(struct graph *graph, struct graph_lane *lane)
{
    for (int i = 0; i < graph->stretch.length; i++) {
        if (lane->seen[i].error_ns > graph->worst_error_ns)
            graph->worst_error_ns = lane->seen[i].error_ns;
        if (lane->seen[i].state == STATE_INSIDE || lane->seen[i].state == STATE_UNSPLIT)
            lane->inside[lane->inside_count++] = (uint16_t)i;
        EACH_NEED (need, lane, i) {
            if (is_collective(*need))
                await(graph, ANY_PEER, need->stream, i);
            if (need->kind == OP_FROM_ROOT)
                await(graph, need->peer, need->stream, i);
            graph->awaits_any_tag |= need->stream == ANY_STREAM;
        }
    }
}

void wtimep_graph_add_samples(struct graph *graph, const char *bytes, const char *end)
{
    const size_t length = (size_t)graph->stretch.length;

    if (!graph->lanes) {
        graph->lanes =
            wtimep_arena_array(&graph->arena, graph->lane_capacity + 1, sizeof *graph->lanes, NULL);
        graph->of_rank =
            wtimep_arena_array(&graph->arena, (size_t)graph->ranks, sizeof *graph->of_rank, NULL);
        graph->awaited =
            wtimep_arena_array(&graph->arena, FILTER_BITS / 64, sizeof *graph->awaited, NULL);
    }
    while (bytes < end && !graph->arena.is_incomplete) {
        struct graph_lane *lane = &graph->lanes[++graph->lane_count];

        lane->head = *(const struct excerpt *)buffer_take(&bytes, sizeof lane->head);
        lane->seen = wtimep_arena_array(&graph->arena, length, sizeof *lane->seen,
                                        buffer_take(&bytes, length * sizeof *lane->seen));
        lane->needs =
            wtimep_arena_array(&graph->arena, lane->head.count, sizeof *lane->needs,
                               buffer_take(&bytes, lane->head.count * sizeof *lane->needs));
        lane->nodes = wtimep_arena_array(&graph->arena, length, sizeof *lane->nodes, NULL);
        lane->inside = wtimep_arena_array(&graph->arena, length, sizeof *lane->inside, NULL);
        lane->waits = wtimep_arena_array(&graph->arena, length + 1, sizeof *lane->waits, NULL);
        if (!graph->of_rank[lane->head.rank].count++)
            graph->of_rank[lane->head.rank].first = graph->lane_count;
        if (!graph->arena.is_incomplete)
            index_lane(graph, lane);
    }
}

/* Runs `number` through the lanes of a rank, which may be any number. */
#define EACH_LANE_OF(number, graph, rank)                                                          \
    for (uint32_t number = first_lane_of(graph, rank), /* NOLINT */                                \
         limit = (number) ? (number) + (graph)->of_rank[rank].count : 0;                           \
         (number) < limit; (number)++)

static uint32_t first_lane_of(const struct graph *graph, int32_t rank)
{
    return rank >= 0 && rank < graph->ranks ? graph->of_rank[rank].first : 0;
}

/* The latest time at which a start may seem to be, and yet have come before the call's exit. */
static int64_t deadline_ns(const struct observation *call, float error_ns)
{
    const int64_t stamp_ns = (call->end_ns - call->begin_ns) / STAMP_ERROR_PART;

    return call->end_ns + (stamp_ns < MAX_STAMP_ERROR_NS ? stamp_ns : MAX_STAMP_ERROR_NS) +
           (error_ns < 1e15F ? (int64_t)error_ns : INT64_C(1000000000000000));
}

static bool is_in_time(const struct graph *graph, const struct graph_lane *waiter,
                       const struct note *start)
{
    const float error_ns = clock_error_ns(waiter, &graph->lanes[start->lane], start->instant);

    return start->start_ns <= deadline_ns(&waiter->seen[start->instant], error_ns);
}

static bool is_due(const struct operation *need, const struct operation *start)
{
    return need->ordinal == NO_ORDINAL || start->ordinal == NO_ORDINAL ||
           need->ordinal - start->ordinal <= INT32_MAX;
}

/* The call's exit then seems to follow from the start. */
static bool is_in_later_half(const struct graph_lane *waiter, const struct note *start)
{
    const struct observation *call = &waiter->seen[start->instant];

    return start->start_ns - call->begin_ns >= call->end_ns - start->start_ns;
}

/* A call may wait for several threads at once. Each sample goes to one of them by lot, so that they
 * share the waiting equally, at a cost that does not grow with their number. */
static uint64_t lot(const struct graph *graph, const struct graph_lane *waiter, int instant,
                    uint32_t starter)
{
    return mix(mix((uint64_t)(waiter - graph->lanes) << 32 | starter) +
               (unsigned)(graph->stretch.first + instant));
}

/* Of the threads whose starts came in time, keeps the one with the highest lot. Of that thread's
 * starts in a row, as for a halo, the latest time and the most prior time in MPI count. */
static void offer(const struct graph *graph, struct graph_lane *waiter, struct note start)
{
    const struct observation *starter = &graph->lanes[start.lane].seen[start.instant];
    struct node *node = &waiter->nodes[start.instant];

    /* A send may end as soon as its receiver is back in MPI, before the receive has started. */
    if (start.operation.kind == OP_RECEIVE && starter->state == STATE_COMPUTING &&
        !is_in_time(graph, waiter, &start))
        start.start_ns = starter->end_ns;
    if (waiter == &graph->lanes[start.lane] || !is_in_time(graph, waiter, &start))
        return;
    if (node->to == start.lane && fabsf(start.prior_mpi_ns) > fabsf(node->prior_mpi_ns))
        node->prior_mpi_ns = start.prior_mpi_ns;
    if (node->to == start.lane ? start.start_ns <= node->start_ns
                               : node->to && lot(graph, waiter, start.instant, start.lane) <
                                                 lot(graph, waiter, start.instant, node->to))
        return;
    if (node->to != start.lane)
        node->prior_mpi_ns = start.prior_mpi_ns;
    node->to = start.lane;
    node->start_ns = start.start_ns;
}

static int compare_notes(const void *first, const void *second)
{
    const struct note *a = first, *b = second;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->instant != b->instant)
        return a->instant < b->instant ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return (a->lane > b->lane) - (a->lane < b->lane);
}

/* Returns how many there are. */
static size_t sort_notes(struct graph *graph, struct buffer *notes)
{
    const size_t count = notes->size / sizeof(struct note);

    graph->arena.is_incomplete |= notes->is_incomplete;
    if (count)
        qsort(notes->bytes, count, sizeof(struct note), compare_notes);
    return count;
}

/* How many of the sorted notes come before that key, instant and time. */
static size_t notes_before(const struct buffer *sorted, uint64_t key, int instant, int64_t ns)
{
    const struct note *notes = sorted->bytes, sought = {key, ns, .instant = instant};
    size_t low = 0;

    for (size_t high = sorted->size / sizeof *notes; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (compare_notes(&notes[middle], &sought) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Offers the earliest starts after the instant that are filed under `key` and meet the need. */
static void offer_starts(const struct graph *graph, const struct buffer *sorted, uint64_t key,
                         struct graph_lane *waiter, int instant, const struct operation *need)
{
    const struct note *notes = sorted->bytes;
    const size_t count = sorted->size / sizeof *notes;
    const size_t first = notes_before(sorted, key, instant, INT64_MIN);

    for (size_t i = first; i < count && i < first + MAX_STARTS_TRIED && notes[i].key == key; i++)
        if (notes[i].first <= instant && is_due(need, &notes[i].operation)) {
            struct note note = notes[i];

            note.instant = instant;
            offer(graph, waiter, note);
        }
}

/* Offers the other end of a message, whose notes are filed under `rank`. In older records, a
 * receive may start with any tag. */
static void offer_other_end(const struct graph *graph, const struct buffer *sorted, int32_t rank,
                            struct graph_lane *waiter, int instant, const struct operation *need)
{
    const uint32_t kind = need->kind == OP_SEND ? OP_RECEIVE : OP_SEND;

    offer_starts(graph, sorted, key_of(kind, rank, need->stream), waiter, instant, need);
    if (kind == OP_RECEIVE)
        offer_starts(graph, sorted, key_of(kind, rank, ANY_STREAM), waiter, instant, need);
}

/* Each need of the rank `to` looks among the messages that the rank `from` has started. */
static void match_messages(const struct graph *graph, const struct buffer *sorted, int32_t from,
                           int32_t to)
{
    EACH_LANE_OF (number, graph, to) {
        struct graph_lane *waiter = &graph->lanes[number];

        for (int i = 0; i < waiter->inside_count; i++)
            EACH_NEED (need, waiter, waiter->inside[i])
                if (is_message(*need) && (need->peer == from || need->peer == ANY_PEER))
                    offer_other_end(graph, sorted, to, waiter, waiter->inside[i], need);
    }
}

static void file_note(struct buffer *notes, struct note note, int32_t rank, uint32_t stream)
{
    note.key = key_of(note.operation.kind, rank, stream);
    wtimep_buffer_add(notes, &note, sizeof note);
}

/* A collective's start gets a note for each instant at which some call waits for it. */
static void file_collective(struct graph *graph, struct note note, int32_t rank)
{
    const uint64_t key = key_of(OP_COLLECTIVE, rank, note.operation.stream);

    for (; note.instant >= note.first; note.instant--) {
        const uint64_t bit = filter_bit(key, note.instant);

        if (graph->awaited[bit / 64] >> bit % 64 & 1)
            file_note(&graph->notes, note, rank, note.operation.stream);
    }
}

/* A start with a peer is filed among `messages` under that peer. Any other is kept for later, under
 * its own rank, and a collective also as that of any member. */
static void file_start(struct graph *graph, struct buffer *messages, uint32_t lane,
                       const struct start *start)
{
    const struct operation operation = start->operation;
    const int32_t rank = graph->lanes[lane].head.rank;
    const struct note note = {.start_ns = start->at_ns,
                              .operation = operation,
                              .prior_mpi_ns = start->prior_mpi_ns,
                              .lane = lane,
                              .first = start->first,
                              .instant = start->limit - 1};

    if (operation.kind == OP_COLLECTIVE) {
        file_collective(graph, note, rank);
        file_collective(graph, note, ANY_PEER);
    } else if (operation.peer == ANY_PEER) {
        file_note(&graph->notes, note, rank, operation.stream);
    } else {
        file_note(messages, note, operation.peer, operation.stream);
        if (operation.kind == OP_SEND && graph->awaits_any_tag)
            file_note(messages, note, operation.peer, ANY_STREAM);
    }
}

void wtimep_graph_add_starts(struct graph *graph, const char *bytes, const char *end)
{
    struct buffer messages = {0};
    int32_t from = 0;

    while (bytes < end && !graph->arena.is_incomplete) {
        const struct excerpt *head = buffer_take(&bytes, sizeof *head);
        const uint32_t lane = graph->of_rank[head->rank].first + (uint32_t)head->lane;

        from = head->rank;
        for (uint32_t i = 0; i < head->count; i++)
            file_start(graph, &messages, lane, buffer_take(&bytes, sizeof(struct start)));
    }

    const size_t count = sort_notes(graph, &messages);
    const struct note *notes = messages.bytes;

    for (size_t i = 0; i < count; i++)
        if (i == 0 || notes[i].operation.peer != notes[i - 1].operation.peer)
            match_messages(graph, &messages, from, notes[i].operation.peer);
    free(messages.bytes);
}

/* Draws one of the members that were still to come, of which `last` came last. */
static struct note draw_member(const struct graph *graph, const struct graph_lane *waiter,
                               const struct operation *need, const struct note *last)
{
    const struct note *notes = graph->notes.bytes;
    const struct note *first =
        notes + notes_before(&graph->notes, last->key, last->instant, INT64_MIN);
    const struct note *drawn =
        first + lot(graph, waiter, last->instant, 0) % (size_t)(last + 1 - first);
    const bool is_needed = is_due(need, &drawn->operation) &&
                           waiter != &graph->lanes[drawn->lane] &&
                           (need->kind != OP_SCAN || drawn->operation.peer < need->peer);

    return is_needed && is_in_time(graph, waiter, drawn) ? *drawn : *last;
}

/* Whom else a collective needs depends on the MPI's algorithm. A member that is not sure to be
 * needed counts only if it came in the later half of the call. */
static void offer_members(const struct graph *graph, struct graph_lane *waiter, int instant,
                          const struct operation *need)
{
    const struct observation *call = &waiter->seen[instant];
    const struct note *notes = graph->notes.bytes, *perhaps = NULL;
    const uint64_t key = key_of(OP_COLLECTIVE, ANY_PEER, need->stream);
    const size_t high = notes_before(&graph->notes, key, instant,
                                     deadline_ns(call, call->error_ns + graph->worst_error_ns) + 1);

    for (size_t low = high;
         low > 0 && (need->kind == OP_COLLECTIVE || high - low < MAX_PASSED_OVER); low--) {
        const struct note *note = &notes[low - 1];

        if (note->instant != instant || note->key != key)
            break;
        if (!is_due(need, &note->operation) || waiter == &graph->lanes[note->lane] ||
            !is_in_time(graph, waiter, note))
            continue;
        if (need->kind == OP_COLLECTIVE ||
            (need->kind == OP_SCAN && note->operation.peer < need->peer)) {
            offer(graph, waiter, draw_member(graph, waiter, need, note));
            return;
        }
        perhaps = perhaps ? perhaps : note;
        if (need->kind != OP_SCAN)
            break;
    }
    if (perhaps && !waiter->nodes[instant].to && is_in_later_half(waiter, perhaps))
        offer(graph, waiter, *perhaps);
}

/* Notes which thread of each rank comes back to MPI first after the instant. Returns whether
 * nothing is known of some rank then, as when its record is missing. */
static bool find_first_back(const struct graph *graph, int instant)
{
    bool lacks_a_rank = false;

    for (int32_t rank = 0; rank < graph->ranks; rank++) {
        uint32_t back = 0;

        EACH_LANE_OF (lane, graph, rank) {
            const struct observation *seen = &graph->lanes[lane].seen[instant];

            if (seen->state > STATE_COMPUTING)
                back = IN_MPI;
            else if (seen->state == STATE_COMPUTING && back != IN_MPI &&
                     (!back || seen->end_ns < graph->lanes[back].seen[instant].end_ns))
                back = lane;
        }
        if (back)
            graph->lanes[first_lane_of(graph, rank)].nodes[instant].first_back = back;
        lacks_a_rank |= !back;
    }
    return lacks_a_rank;
}

/* A peer's return to MPI counts if it has a request that may be the message's other end, or in
 * place of a start that it had no room to log. Returns false if the time cannot be explained:
 * nothing is known of the peer, or the exit seems to follow its return for no reason that we see.
 */
static bool offer_return_of_peer(const struct graph *graph, struct graph_lane *waiter, int instant,
                                 const struct operation *need)
{
    const uint32_t first = first_lane_of(graph, need->peer);
    const uint32_t back = first ? graph->lanes[first].nodes[instant].first_back : 0;

    if (!back || back == IN_MPI)
        return back == IN_MPI;

    const struct observation *seen = &graph->lanes[back].seen[instant];
    const unsigned other_end = need->kind == OP_SEND ? HAS_RECEIVES : HAS_SENDS;
    const struct note note = {
        .start_ns = seen->end_ns, .prior_mpi_ns = NO_START, .lane = back, .instant = instant};

    if (seen->flags & (ENDS_IN_COMPLETION | other_end) || graph->lanes[back].head.has_dropped)
        offer(graph, waiter, note);
    return !is_in_time(graph, waiter, &note) || !is_in_later_half(waiter, &note);
}

/* If the instant `lacks` a rank, a collective or a wildcard may be waiting for that one. */
static void finish_node(const struct graph *graph, struct graph_lane *waiter, int instant,
                        bool lacks)
{
    const struct observation *call = &waiter->seen[instant];
    struct node *node = &waiter->nodes[instant];
    bool is_known = call->state == STATE_INSIDE && !(call->flags & GAVE_UP);

    EACH_NEED (need, waiter, instant) {
        if (need->kind == OP_SEND)
            offer_other_end(graph, &graph->notes, need->peer, waiter, instant, need);
        if (need->kind == OP_FROM_ROOT && need->peer != ANY_PEER)
            offer_starts(graph, &graph->notes, key_of(OP_COLLECTIVE, need->peer, need->stream),
                         waiter, instant, need);
        if (is_collective(*need))
            offer_members(graph, waiter, instant, need);
    }
    if (node->to)
        return;
    EACH_NEED (need, waiter, instant)
        if (is_message(*need) && need->peer != ANY_PEER)
            is_known &= offer_return_of_peer(graph, waiter, instant, need);
        else
            is_known &= need->kind == OP_NONE || (need->kind != OP_UNKNOWN && !lacks);
    if (!node->to)
        node->outcome = is_known ? OUTCOME_TRANSFER : OUTCOME_UNSPLIT;
}

void wtimep_graph_connect(struct graph *graph)
{
    bool *lacks =
        wtimep_arena_array(&graph->arena, (size_t)graph->stretch.length, sizeof *lacks, NULL);

    if (graph->arena.is_incomplete || !graph->lanes)
        return;

    struct graph_lane *const end = graph->lanes + graph->lane_count + 1;

    for (int i = 0; i < graph->stretch.length; i++)
        lacks[i] = find_first_back(graph, i);
    sort_notes(graph, &graph->notes);
    for (struct graph_lane *lane = graph->lanes + 1; lane < end; lane++)
        for (int i = 0; i < lane->inside_count; i++) {
            finish_node(graph, lane, lane->inside[i], lacks[lane->inside[i]]);
            lane->waits[i + 1] =
                (uint16_t)(lane->waits[i] +
                           (lane->nodes[lane->inside[i]].outcome != OUTCOME_TRANSFER));
        }
    free(graph->notes.bytes);
    graph->notes = (struct buffer){0};
}

void wtimep_graph_free(struct graph *graph)
{
    free(graph->notes.bytes);
    wtimep_arena_free(graph->arena);
}
