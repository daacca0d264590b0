#include "private_config.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "channel.h"
#include "sync/tree.h"

const struct channel wtimep_channel_alone = {.size = 1};

/* A child offers its state. The parent answers with an error of its own, or with 0 to ask for it.
 */
struct offer {
    int64_t error, size;
};

static int take_from(const struct channel *channel, int child, int error, channel_absorb *absorb,
                     void *state)
{
    struct offer offer = {0};
    int failure = channel->receive(channel->context, child, &offer, sizeof offer);

    error = error ? error : failure ? failure : (int)offer.error;

    const size_t size = (size_t)offer.size;
    void *bytes = error ? NULL : malloc(size + 1);

    error = error || bytes ? error : ENOMEM;
    failure = channel->send(channel->context, child, &error, sizeof error);
    if (!error && !failure && size)
        failure = channel->receive(channel->context, child, bytes, size);
    error = error ? error : failure ? failure : absorb(state, bytes, size);
    free(bytes);
    return error;
}

static int give_to_parent(const struct channel *channel, int error, channel_pack *pack,
                          const void *state)
{
    const size_t size = error ? 0 : pack(state, NULL);
    void *bytes = malloc(size + 1);
    const struct offer offer = {error || bytes ? error : ENOMEM, (int64_t)size};
    const int parent = tree_parent(channel->rank);
    int refusal = 0;

    if (!offer.error)
        pack(state, bytes);
    error = channel->send(channel->context, parent, &offer, sizeof offer);
    error = error ? error : channel->receive(channel->context, parent, &refusal, sizeof refusal);
    if (!error && !refusal && size)
        error = channel->send(channel->context, parent, bytes, size);
    free(bytes);
    return error;
}

int wtimep_channel_reduce(const struct channel *channel, int error, channel_pack *pack,
                          channel_absorb *absorb, void *state)
{
    const int widest = tree_first_stride(channel->rank, channel->size);

    for (int64_t stride = 1; stride <= widest; stride *= 2)
        error = take_from(channel, channel->rank + (int)stride, error, absorb, state);

    const int failure = channel->rank ? give_to_parent(channel, error, pack, state) : 0;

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

static size_t pack_nothing(const void *state, void *bytes)
{
    (void)state, (void)bytes;
    return 0;
}

static int absorb_nothing(void *state, const void *bytes, size_t size)
{
    (void)state, (void)bytes, (void)size;
    return 0;
}

int wtimep_channel_agree(const struct channel *channel, int error)
{
    return wtimep_channel_reduce(channel, error, pack_nothing, absorb_nothing, NULL);
}
