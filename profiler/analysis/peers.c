/* Who sent how much to whom: the heaviest pairs, and a matrix of all of them in groups of ranks. */
#include "private_config.h"

#include <stdlib.h>

#include "ledger.h"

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

static size_t pair_count(const struct ledger *ledger)
{
    return ledger->peers.size / sizeof(struct peer_finding);
}

static void keep_heaviest(struct ledger *ledger)
{
    const size_t count = pair_count(ledger);

    if (count)
        qsort(ledger->peers.bytes, count, sizeof(struct peer_finding), heaviest_first);
    if (count > MAX_PEERS) {
        ledger->findings->peers_left_out += (int64_t)(count - MAX_PEERS);
        ledger->peers.size = MAX_PEERS * sizeof(struct peer_finding);
    }
}

/* The pairs from `first` on are those of one rank. Merges those that have the same receiver. */
static void join_threads(struct ledger *ledger, size_t first)
{
    const size_t count = pair_count(ledger) - first;

    if (!count)
        return;

    struct peer_finding *pairs = (struct peer_finding *)ledger->peers.bytes + first, *last = pairs;

    qsort(pairs, count, sizeof *pairs, by_ranks);
    for (size_t i = 1; i < count; i++) {
        if (pairs[i].to != last->to) {
            *++last = pairs[i];
        } else {
            add_ns(&last->messages, pairs[i].messages);
            add_ns(&last->bytes, pairs[i].bytes);
        }
    }
    ledger->peers.size = (first + (size_t)(last + 1 - pairs)) * sizeof *pairs;
}

void wtimep_add_traffic(struct ledger *ledger, const struct record *record)
{
    struct findings *job = ledger->findings;
    const size_t first = pair_count(ledger);
    struct lane_blocks lane;

    if (!job->matrix) {
        job->matrix_step = (job->ranks + MATRIX_SIDE - 1) / MATRIX_SIDE;
        job->matrix_side = (job->ranks + job->matrix_step - 1) / job->matrix_step;
        job->matrix = wtimep_ledger_allocate(
            ledger, (size_t)job->matrix_side * (size_t)job->matrix_side, sizeof *job->matrix, NULL);
    }
    for (size_t cursor = 0; job->matrix && wtimep_calls_next_lane(record, &cursor, &lane);)
        for (const struct traffic *to = lane.peers; to < lane.peers + lane.peer_count; to++) {
            const struct peer_finding pair = {record->process->rank, (int)to->peer, to->messages,
                                              to->bytes};

            add_ns(&ledger->messages, pair.messages);
            add_ns(&ledger->bytes, pair.bytes);
            job->peers_left_out += pair.messages && pair.to == ANY_PEER;
            if (!pair.messages || pair.to == ANY_PEER)
                continue;
            add_ns(&job->matrix[pair.from / job->matrix_step * job->matrix_side +
                                pair.to / job->matrix_step],
                   pair.bytes);
            wtimep_parcel_add(&ledger->peers, &pair, sizeof pair);
        }
    join_threads(ledger, first);
    if (pair_count(ledger) > (size_t)4 * MAX_PEERS)
        keep_heaviest(ledger);
}

void wtimep_list_peers(struct ledger *ledger)
{
    struct findings *job = ledger->findings;

    keep_heaviest(ledger);
    job->peer_count = pair_count(ledger);
    job->peers =
        wtimep_ledger_allocate(ledger, job->peer_count, sizeof *job->peers, ledger->peers.bytes);
}
