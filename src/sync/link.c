/* A message is two 64-bit numbers, each with its most significant byte first:
 *   'w' 't' version kind, and a 32-bit check of the kind, the sequence and the word
 *   the word, in two's complement
 */
#include "private_config.h"

#include "link.h"

enum { MESSAGE_BYTES = 16, PROTOCOL = 'w' << 24 | 't' << 16 | 1 << 8 };

static void store(unsigned char *bytes, uint64_t number)
{
    for (int i = 0; i < 8; i++)
        bytes[i] = (unsigned char)(number >> (56 - 8 * i));
}

static uint64_t load(const unsigned char *bytes)
{
    uint64_t number = 0;

    for (int i = 0; i < 8; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* The check catches damage, and a message that was lost or repeated. It is no signature. */
static uint64_t header(enum kind kind, uint32_t sequence, uint64_t word)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t check = (word + ((uint64_t)sequence << 8 | kind) * odd) * odd >> 32;

    return (uint64_t)(PROTOCOL | kind) << 32 | check;
}

static bool send_word(struct link *link, enum kind kind, uint32_t sequence, int64_t word)
{
    unsigned char bytes[MESSAGE_BYTES];

    store(bytes, header(kind, sequence, (uint64_t)word));
    store(bytes + 8, (uint64_t)word);
    return link->transport->send(link->transport->context, link->peer, bytes, sizeof bytes) == 0;
}

/* If even this cannot be sent, only the transport can release the peer. */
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
    unsigned char bytes[MESSAGE_BYTES] = {0};

    if (!link->open)
        return false;
    if (link->transport->receive(link->transport->context, link->peer, bytes, sizeof bytes) != 0)
        return abort_link(link, WTIME_SYNC_ERR_TRANSPORT);

    const uint64_t head = load(bytes), body = load(bytes + 8);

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
