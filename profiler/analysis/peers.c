/* Who sent how much to whom: the heaviest pairs, and a matrix of all of them in groups of ranks. */
#include "private_config.h"

#include <stdlib.h>

#include "totals.h"

enum { MAX_PEERS = 4096 }; /* every pair of 64 ranks */

static int by_ranks(const void *first, const void *second)
{
    const struct peer_finding *a = first, *b = second;

    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static int heaviest_first(const void *first, const void *second)
{
    const struct peer_finding *a = first, *b = second;

    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    if (a->messages != b->messages)
        return a->messages > b->messages ? -1 : 1;
    return by_ranks(a, b);
}

static size_t pair_count(const struct totals *totals)
{
    return totals->peers.size / sizeof(struct peer_finding);
}

static void keep_heaviest(struct totals *totals)
{
    const size_t count = pair_count(totals);

    if (count)
        qsort(totals->peers.bytes, count, sizeof(struct peer_finding), heaviest_first);
    if (count > MAX_PEERS) {
        totals->findings->peers_left_out += (int64_t)(count - MAX_PEERS);
        totals->peers.size = MAX_PEERS * sizeof(struct peer_finding);
    }
}

/* The pairs from `first` on are those of one rank. Merges those that have the same receiver. */
static void join_threads(struct totals *totals, size_t first)
{
    const size_t count = pair_count(totals) - first;

    if (!count)
        return;

    struct peer_finding *pairs = (struct peer_finding *)totals->peers.bytes + first, *last = pairs;

    qsort(pairs, count, sizeof *pairs, by_ranks);
    for (size_t i = 1; i < count; i++) {
        if (pairs[i].to != last->to) {
            *++last = pairs[i];
        } else {
            add_ns(&last->messages, pairs[i].messages);
            add_ns(&last->bytes, pairs[i].bytes);
        }
    }
    totals->peers.size = (first + (size_t)(last + 1 - pairs)) * sizeof *pairs;
}

void wtimep_add_traffic(struct totals *totals, const struct record *record)
{
    struct findings *job = totals->findings;
    const size_t first = pair_count(totals);
    struct lane_blocks lane;

    if (!job->matrix) {
        job->matrix_step = (job->ranks + MATRIX_SIDE - 1) / MATRIX_SIDE;
        job->matrix_side = (job->ranks + job->matrix_step - 1) / job->matrix_step;
        job->matrix =
            wtimep_arena_array(totals->arena, (size_t)job->matrix_side * (size_t)job->matrix_side,
                               sizeof *job->matrix, NULL);
    }
    for (size_t cursor = 0; job->matrix && wtimep_calls_next_lane(record, &cursor, &lane);)
        for (const struct traffic *to = lane.peers; to < lane.peers + lane.peer_count; to++) {
            const struct peer_finding pair = {record->process->rank, (int)to->peer, to->messages,
                                              to->bytes};

            add_ns(&totals->messages, pair.messages);
            add_ns(&totals->bytes, pair.bytes);
            job->peers_left_out += pair.messages && pair.to == ANY_PEER;
            if (!pair.messages || pair.to == ANY_PEER)
                continue;
            add_ns(&job->matrix[pair.from / job->matrix_step * job->matrix_side +
                                pair.to / job->matrix_step],
                   pair.bytes);
            wtimep_buffer_add(&totals->peers, &pair, sizeof pair);
        }
    join_threads(totals, first);
    if (pair_count(totals) > (size_t)4 * MAX_PEERS)
        keep_heaviest(totals);
}

void wtimep_list_peers(struct totals *totals)
{
    struct findings *job = totals->findings;

    keep_heaviest(totals);
    job->peer_count = pair_count(totals);
    job->peers =
        wtimep_arena_array(totals->arena, job->peer_count, sizeof *job->peers, totals->peers.bytes);
}
