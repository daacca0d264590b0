/* A thread that is inside a call at an instant *waits* for the latest start that the call needs,
 * that comes after the instant and before the call's exit, and whose ordinal is not above the
 * call's own. Failing that, it waits for a needed peer that is outside MPI and comes back before
 * the exit, since data may move only inside MPI. Otherwise its time is transfer. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph.h"
#include "record/instants.h"

enum {
    FILTER_BITS = 1 << 20,
    MAX_STAMP_ERROR_NS = 1000, /* between two processes that read one OS clock */
    STAMP_ERROR_PART = 16,     /* a short call is allowed only this part of its length for that */
    MAX_PASSED_OVER = 256      /* members, in a search that may have many to pass over */
};

/* A start of a collective or of a wildcard receive, at one of the instants that it follows. */
struct note {
    int64_t start_ns;
    struct operation operation;
    float slack_ns;
    uint32_t lane, older;
    int32_t instant;
};

static void *allocate(struct graph *graph, size_t count, size_t size, const void *bytes)
{
    void *memory = wtimep_arena_allocate(&graph->arena, count * size);

    graph->is_incomplete |= !memory;
    return memory && bytes ? memcpy(memory, bytes, count * size) : memory;
}

static bool is_collective(const struct operation *need)
{
    return need->kind >= OP_COLLECTIVE && need->kind <= OP_LOOSE;
}

static uint64_t filter_bit(uint32_t stream, int instant)
{
    return mix((uint64_t)stream << 16 | (unsigned)instant) % FILTER_BITS;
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
            const uint64_t bit = filter_bit(need->stream, i);

            graph->awaited[bit / 64] |= (uint64_t)is_collective(need) << bit % 64;
        }
    }
}

void wtimep_graph_add_samples(struct graph *graph, const char *bytes, const char *end)
{
    const size_t length = (size_t)graph->stretch.length;

    if (!graph->lanes) {
        graph->lanes = allocate(graph, graph->lane_capacity + 1, sizeof *graph->lanes, NULL);
        graph->of_rank = allocate(graph, (size_t)graph->ranks, sizeof *graph->of_rank, NULL);
        graph->awaited = allocate(graph, FILTER_BITS / 64, sizeof *graph->awaited, NULL);
    }
    while (bytes < end && !graph->is_incomplete) {
        struct graph_lane *lane = &graph->lanes[++graph->lane_count];

        lane->head = *(const struct excerpt *)parcel_take(&bytes, sizeof lane->head);
        lane->seen = allocate(graph, length, sizeof *lane->seen,
                              parcel_take(&bytes, length * sizeof *lane->seen));
        lane->needs = allocate(graph, lane->head.count, sizeof *lane->needs,
                               parcel_take(&bytes, lane->head.count * sizeof *lane->needs));
        lane->nodes = allocate(graph, length, sizeof *lane->nodes, NULL);
        lane->inside = allocate(graph, length, sizeof *lane->inside, NULL);
        lane->waits = allocate(graph, length + 1, sizeof *lane->waits, NULL);
        if (!graph->of_rank[lane->head.rank].count++)
            graph->of_rank[lane->head.rank].first = graph->lane_count;
        if (!graph->is_incomplete)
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

/* Whether a start of the rank `from`, which is addressed to the waiter or to anybody, meets the
 * need. */
static bool meets(const struct operation *need, const struct operation *start, int32_t from)
{
    const uint32_t wanted = need->kind == OP_SEND        ? OP_RECEIVE
                            : need->kind == OP_RECEIVE   ? OP_SEND
                            : need->kind == OP_FROM_ROOT ? OP_COLLECTIVE
                                                         : OPERATION_KINDS;

    return start->kind == wanted && (need->peer == from || need->peer == ANY_PEER) &&
           (need->stream == start->stream || need->stream == ANY_STREAM ||
            start->stream == ANY_STREAM) &&
           is_due(need, start);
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
 * starts in a row, as for a halo, the latest time and the largest slack count. */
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
    if (node->to == start.lane && fabsf(start.slack_ns) > fabsf(node->slack_ns))
        node->slack_ns = start.slack_ns;
    if (node->to == start.lane ? start.start_ns <= node->start_ns
                               : node->to && lot(graph, waiter, start.instant, start.lane) <
                                                 lot(graph, waiter, start.instant, node->to))
        return;
    if (node->to != start.lane)
        node->slack_ns = start.slack_ns;
    node->to = start.lane;
    node->start_ns = start.start_ns;
}

static void address(struct graph *graph, struct graph_lane *waiter, struct note note, int first)
{
    const int32_t from = graph->lanes[note.lane].head.rank;

    for (; note.instant >= first; note.instant--) {
        EACH_NEED (need, waiter, note.instant)
            if (meets(need, &note.operation, from))
                offer(graph, waiter, note);
    }
}

static void keep(struct graph *graph, struct note note, int first)
{
    for (; note.instant >= first; note.instant--) {
        struct node *node = &graph->lanes[note.lane].nodes[note.instant];
        const uint64_t bit = filter_bit(note.operation.stream, note.instant);

        if (note.operation.kind == OP_COLLECTIVE && !(graph->awaited[bit / 64] >> bit % 64 & 1))
            continue;
        note.older = node->notes;
        if (wtimep_parcel_add(&graph->notes, &note, sizeof note))
            node->notes = (uint32_t)(graph->notes.size / sizeof note);
    }
    graph->is_incomplete |= graph->notes.is_incomplete;
}

void wtimep_graph_add_starts(struct graph *graph, const char *bytes, const char *end)
{
    while (bytes < end && !graph->is_incomplete) {
        const struct excerpt *head = parcel_take(&bytes, sizeof *head);
        const uint32_t lane = graph->of_rank[head->rank].first + (uint32_t)head->lane;

        for (uint32_t i = 0; i < head->count; i++) {
            const struct start *start = parcel_take(&bytes, sizeof *start);
            const struct note note = {start->at_ns, start->operation, start->slack_ns, lane,
                                      .instant = start->limit - 1};

            if (start->operation.kind == OP_COLLECTIVE || start->operation.peer == ANY_PEER)
                keep(graph, note, start->first);
            else
                EACH_LANE_OF (waiter, graph, start->operation.peer)
                    address(graph, &graph->lanes[waiter], note, start->first);
        }
    }
}

/* For a need of one rank, whose start may be a wildcard receive or a collective. */
static void offer_notes_of_peer(const struct graph *graph, struct graph_lane *waiter, int instant,
                                const struct operation *need)
{
    const struct note *notes = graph->notes.bytes;

    EACH_LANE_OF (peer, graph, need->peer)
        for (uint32_t i = graph->lanes[peer].nodes[instant].notes; i; i = notes[i - 1].older)
            if (meets(need, &notes[i - 1].operation, need->peer))
                offer(graph, waiter, notes[i - 1]);
}

static int compare_notes(const void *first, const void *second)
{
    const struct note *a = first, *b = second;

    if (a->instant != b->instant)
        return a->instant < b->instant ? -1 : 1;
    if (a->operation.stream != b->operation.stream)
        return a->operation.stream < b->operation.stream ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* How many of the sorted notes do not come after `key`. */
static size_t notes_up_to(const struct graph *graph, const struct note *key)
{
    const struct note *notes = graph->notes.bytes;
    size_t low = 0;

    for (size_t high = graph->notes.size / sizeof *notes; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (compare_notes(&notes[middle], key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Draws one of the members that were still to come, of which `last` came last. */
static struct note draw_member(const struct graph *graph, const struct graph_lane *waiter,
                               const struct operation *need, const struct note *last)
{
    const struct note *notes = graph->notes.bytes;
    const struct note *first =
        notes + notes_up_to(graph, &(struct note){INT64_MIN, *need, .instant = last->instant});
    const struct note *drawn =
        first + lot(graph, waiter, last->instant, 0) % (size_t)(last + 1 - first);
    const bool is_needed = drawn->operation.kind == OP_COLLECTIVE &&
                           is_due(need, &drawn->operation) &&
                           waiter != &graph->lanes[drawn->lane] &&
                           (need->kind != OP_SCAN || drawn->operation.peer < need->peer);

    return is_needed && is_in_time(graph, waiter, drawn) ? *drawn : *last;
}

/* Whom else a collective needs depends on the MPI's algorithm. A member that is not sure to be
 * needed counts only if it came in the later half of the call, so that the exit seems to follow. */
static void offer_members(const struct graph *graph, struct graph_lane *waiter, int instant,
                          const struct operation *need)
{
    const struct observation *call = &waiter->seen[instant];
    const struct note *notes = graph->notes.bytes, *perhaps = NULL;
    const struct note key = {deadline_ns(call, call->error_ns + graph->worst_error_ns), *need,
                             .instant = instant};
    const size_t high = notes_up_to(graph, &key);

    for (size_t low = high;
         low > 0 && (need->kind == OP_COLLECTIVE || high - low < MAX_PASSED_OVER); low--) {
        const struct note *note = &notes[low - 1];

        if (note->instant != instant || note->operation.stream != need->stream)
            break;
        if (note->operation.kind != OP_COLLECTIVE || !is_due(need, &note->operation) ||
            waiter == &graph->lanes[note->lane] || !is_in_time(graph, waiter, note))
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
    if (perhaps && !waiter->nodes[instant].to &&
        perhaps->start_ns - call->begin_ns >= call->end_ns - perhaps->start_ns)
        offer(graph, waiter, *perhaps);
}

/* A peer without requests has no data to move, so its return matters only in place of a start that
 * it had no room to log. Returns false if nothing is known of the peer. */
static bool offer_return_of_peer(const struct graph *graph, struct graph_lane *waiter, int instant,
                                 int32_t rank)
{
    struct note first_back = {.instant = instant};

    EACH_LANE_OF (peer, graph, rank) {
        const struct observation *seen = &graph->lanes[peer].seen[instant];

        if (seen->state > STATE_COMPUTING)
            return true;
        if (seen->state == STATE_COMPUTING &&
            (!first_back.lane || seen->end_ns < first_back.start_ns))
            first_back =
                (struct note){seen->end_ns, .slack_ns = NO_START, .lane = peer, .instant = instant};
    }
    if (!first_back.lane)
        return false;
    if (graph->lanes[first_back.lane].seen[instant].has_requests ||
        graph->lanes[first_back.lane].head.has_dropped)
        offer(graph, waiter, first_back);
    return true;
}

/* Whether nothing is known of some rank at that instant, as when its record is missing. */
static bool lacks_a_rank(const struct graph *graph, int instant)
{
    for (int32_t rank = 0; rank < graph->ranks; rank++) {
        bool is_seen = false;

        EACH_LANE_OF (lane, graph, rank)
            is_seen |= graph->lanes[lane].seen[instant].state != STATE_ABSENT;
        if (!is_seen)
            return true;
    }
    return false;
}

/* If the instant `lacks` a rank, a collective or a wildcard may be waiting for that one. */
static void finish_node(const struct graph *graph, struct graph_lane *waiter, int instant,
                        bool lacks)
{
    struct node *node = &waiter->nodes[instant];
    bool is_known = waiter->seen[instant].state == STATE_INSIDE;

    EACH_NEED (need, waiter, instant)
        if (is_collective(need))
            offer_members(graph, waiter, instant, need);
    if (node->to)
        return;
    EACH_NEED (need, waiter, instant)
        if ((need->kind == OP_SEND || need->kind == OP_RECEIVE) && need->peer != ANY_PEER)
            is_known &= offer_return_of_peer(graph, waiter, instant, need->peer);
        else
            is_known &= need->kind == OP_NONE || (need->kind != OP_UNKNOWN && !lacks);
    if (!is_known)
        *node = (struct node){.outcome = OUTCOME_UNSPLIT};
    else if (!node->to)
        node->outcome = OUTCOME_TRANSFER;
}

void wtimep_graph_connect(struct graph *graph)
{
    bool *lacks = allocate(graph, (size_t)graph->stretch.length, sizeof *lacks, NULL);

    if (graph->is_incomplete || !graph->lanes)
        return;

    struct graph_lane *const end = graph->lanes + graph->lane_count + 1;

    for (int i = 0; i < graph->stretch.length; i++)
        lacks[i] = lacks_a_rank(graph, i);
    for (struct graph_lane *lane = graph->lanes + 1; lane < end; lane++)
        for (int i = 0; i < lane->inside_count; i++)
            EACH_NEED (need, lane, lane->inside[i])
                if (need->kind == OP_SEND || need->kind == OP_FROM_ROOT)
                    offer_notes_of_peer(graph, lane, lane->inside[i], need);
    /* This breaks the nodes' lists of notes, which have served. */
    if (graph->notes.size)
        qsort(graph->notes.bytes, graph->notes.size / sizeof(struct note), sizeof(struct note),
              compare_notes);
    for (struct graph_lane *lane = graph->lanes + 1; lane < end; lane++)
        for (int i = 0; i < lane->inside_count; i++) {
            finish_node(graph, lane, lane->inside[i], lacks[lane->inside[i]]);
            lane->waits[i + 1] =
                (uint16_t)(lane->waits[i] +
                           (lane->nodes[lane->inside[i]].outcome != OUTCOME_TRANSFER));
        }
    free(graph->notes.bytes);
    graph->notes = (struct parcel){0};
}

void wtimep_graph_free(struct graph *graph)
{
    free(graph->notes.bytes);
    wtimep_arena_free(graph->arena);
}
