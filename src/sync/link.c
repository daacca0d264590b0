/* A message is two 64-bit numbers, each with its most significant byte first:
 *   'w' 't' version kind, and a 32-bit check of the kind, the sequence and the word
 *   the word, in two's complement
 */
#include "private_config.h"

#include "link.h"
#include "transport.h"

enum { PROTOCOL = 'w' << 24 | 't' << 16 | 1 << 8 };

/* The check catches damage, and a message that was lost or repeated. It is not cryptographic. */
static uint64_t header(enum kind kind, uint32_t sequence, uint64_t word)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t check = (word + ((uint64_t)sequence << 8 | kind) * odd) * odd >> 32;

    return (uint64_t)(PROTOCOL | kind) << 32 | check;
}

static bool send_word(struct link *link, enum kind kind, uint32_t sequence, int64_t word)
{
    const uint64_t message[2] = {network_order(header(kind, sequence, (uint64_t)word)),
                                 network_order((uint64_t)word)};

    return link->transport->send(link->transport->context, link->peer, message, sizeof message) ==
           0;
}

/* If the abort cannot be sent either, the peer waits until its transport's `receive` gives up. */
static bool abort_link(struct link *link, int failure)
{
    note_failure(link->status, failure);
    send_word(link, KIND_ABORT, 0, 0);
    link->open = false;
    return false;
}

bool wtimep_link_send(struct link *link, enum kind kind, int64_t word)
{
    if (!link->open)
        return false;
    if (*link->status != WTIME_SYNC_OK || !send_word(link, kind, link->sequence++, word))
        return abort_link(link, WTIME_SYNC_ERR_TRANSPORT);
    return true;
}

bool wtimep_link_receive(struct link *link, enum kind kind, int64_t *word)
{
    uint64_t message[2] = {0};

    if (!link->open)
        return false;
    if (link->transport->receive(link->transport->context, link->peer, message, sizeof message) !=
        0)
        return abort_link(link, WTIME_SYNC_ERR_TRANSPORT);

    const uint64_t head = network_order(message[0]), body = network_order(message[1]);

    if (head == header(KIND_ABORT, 0, body)) {
        note_failure(link->status, WTIME_SYNC_ERR_PEER);
        link->open = false;
        return false;
    }
    *word = (int64_t)body;
    if (head != header(kind, link->sequence++, body) || *word <= -WORD_LIMIT || *word >= WORD_LIMIT)
        return abort_link(link, WTIME_SYNC_ERR_MESSAGE);
    return true;
}

void wtimep_links_open(struct links *links, const wtime_sync_transport *transport, int *status)
{
    struct link link = {.transport = transport, .open = true};
    const int rank = transport->rank;

    link.status = status;
    links->parent = link;
    links->parent.peer = tree_parent(rank);
    links->parent.open = rank != 0;
    links->child_count = 0;
    for (int stride = tree_first_stride(rank, transport->size); stride > 0; stride /= 2) {
        link.peer = rank + stride;
        links->children[links->child_count++] = link;
    }
}

void wtimep_links_take_largest(const wtime_sync_transport *transport, int *status, int64_t *words,
                               int count)
{
    struct links links;
    int64_t other;

    wtimep_links_open(&links, transport, status);
    for (int64_t *word = words; word < words + count; word++) {
        for (int i = 0; i < links.child_count; i++)
            if (wtimep_link_receive(&links.children[i], KIND_TERM, &other) && other > *word)
                *word = other;
        wtimep_link_send(&links.parent, KIND_TERM, *word);
        if (wtimep_link_receive(&links.parent, KIND_TERM, &other))
            *word = other;
        for (int i = 0; i < links.child_count; i++)
            wtimep_link_send(&links.children[i], KIND_TERM, *word);
    }
}
