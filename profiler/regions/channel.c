#include "private_config.h"

#include <errno.h>
#include <stdint.h>

#include "channel.h"
#include "sync/tree.h"

const struct channel wtimep_channel_alone = {.size = 1};

/* A rank without memory for a message can still receive pieces of this size, and drop them. */
enum { PIECE_BYTES = 1 << 15 };

struct header {
    int64_t size, error;
};

static size_t piece_size(size_t left)
{
    return left < PIECE_BYTES ? left : PIECE_BYTES;
}

int wtimep_channel_send(const struct channel *channel, int peer, const void *bytes, size_t size,
                        int error)
{
    const struct header header = {error ? 0 : (int64_t)size, error};
    int failure = channel->send(channel->context, peer, &header, sizeof header);

    for (size_t at = 0; at < size && !error && !failure; at += PIECE_BYTES)
        failure =
            channel->send(channel->context, peer, (const char *)bytes + at, piece_size(size - at));
    return failure;
}

int wtimep_channel_receive(const struct channel *channel, int peer, struct buffer *buffer,
                           int *error)
{
    struct header header = {0};
    int failure = channel->receive(channel->context, peer, &header, sizeof header);
    const size_t size = failure ? 0 : (size_t)header.size;

    buffer->size = 0;

    char *bytes = wtimep_buffer_add(buffer, NULL, size), dropped[PIECE_BYTES];

    for (size_t at = 0; at < size && !failure; at += PIECE_BYTES)
        failure = channel->receive(channel->context, peer, bytes ? bytes + at : dropped,
                                   piece_size(size - at));
    buffer->size = size;
    if (!*error)
        *error = failure ? failure : bytes ? (int)header.error : ENOMEM;
    return failure;
}

int wtimep_channel_reduce(const struct channel *channel, int error, channel_pack *pack,
                          channel_absorb *absorb, void *state)
{
    const int widest = tree_first_stride(channel->rank, channel->size);
    struct buffer buffer = {0};
    int failure = 0;

    /* A signal handler comes here too, and may not call free(). */
    if (channel->size == 1)
        return error;
    for (int64_t stride = 1; stride <= widest; stride *= 2) {
        wtimep_channel_receive(channel, channel->rank + (int)stride, &buffer, &error);
        if (!error && absorb)
            error = absorb(state, buffer.bytes, buffer.size);
    }
    buffer.size = 0;
    if (channel->rank && !error && pack)
        pack(state, &buffer);
    if (channel->rank)
        failure = wtimep_channel_send(channel, tree_parent(channel->rank), buffer.bytes,
                                      buffer.size, buffer.is_incomplete ? ENOMEM : error);
    free(buffer.bytes);
    error = wtimep_channel_announce(channel, error);
    return error ? error : failure;
}

int wtimep_channel_broadcast(const struct channel *channel, void *bytes, size_t size)
{
    int error = 0;

    if (channel->rank)
        error = channel->receive(channel->context, tree_parent(channel->rank), bytes, size);
    for (int stride = tree_first_stride(channel->rank, channel->size); stride; stride /= 2) {
        const int failure = channel->send(channel->context, channel->rank + stride, bytes, size);

        error = error ? error : failure;
    }
    return error;
}

int wtimep_channel_announce(const struct channel *channel, int error)
{
    const int failure = wtimep_channel_broadcast(channel, &error, sizeof error);

    return error ? error : failure;
}

static void unpack(const struct delivery *delivery, const struct buffer *buffer, int error)
{
    if (!error && buffer->size)
        delivery->unpack(delivery->context, buffer->bytes, (char *)buffer->bytes + buffer->size);
}

static int send_all(const struct channel *channel, const struct delivery *delivery,
                    struct buffer *buffer, int *error)
{
    int failure = 0;

    for (size_t item = 0; item < delivery->items; item++)
        for (int taker = 0; taker < delivery->takers && !failure; taker++) {
            buffer->size = 0;
            if (!*error)
                delivery->pack(delivery->context, item, taker, buffer);
            if (!*error && buffer->is_incomplete)
                *error = ENOMEM;
            if (taker == channel->rank)
                unpack(delivery, buffer, *error);
            else
                failure = wtimep_channel_send(channel, taker, buffer->bytes, buffer->size, *error);
        }
    return failure;
}

/* All ranks go through the pairs of sender and taker in one order, so sends that block cannot
 * deadlock, and the takers work as a pipeline. */
int wtimep_deliver(const struct channel *channel, const struct delivery *delivery, int *error)
{
    struct buffer buffer = {0};
    int failure = 0;

    for (int sender = 0; sender < channel->size && !failure; sender++) {
        if (sender == channel->rank) {
            failure = send_all(channel, delivery, &buffer, error);
        } else if (channel->rank < delivery->takers) {
            failure = wtimep_channel_receive(channel, sender, &buffer, error);
            unpack(delivery, &buffer, *error);
        }
    }
    free(buffer.bytes);
    return failure;
}
