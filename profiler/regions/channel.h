/* Merging what the ranks of a job have, over any transport.
 *
 * The functions are collective, except for the first two, and their results are 0 or an errno
 * value. A rank that has failed still takes its part and passes its error on, so nobody waits for
 * it in vain. */
#ifndef WTIME_CHANNEL_INCLUDED
#define WTIME_CHANNEL_INCLUDED

#include "buffer.h"

/* Both calls block, and a send may do so until it is received. A receive has exactly the size of
 * its send, which is never 0, and two ranks' messages stay in order. */
struct channel {
    int rank, size;
    void *context;
    int (*send)(void *context, int peer, const void *bytes, size_t size);
    int (*receive)(void *context, int peer, void *bytes, size_t size);
};

/* For a process that has all the records itself. It never sends. */
extern const struct channel wtimep_channel_alone;

/* Sends bytes of any size, or else `error`. The receiver gets the bytes in `buffer`, and the
 * sender's error or its own in `*error`, unless that is set. After an error only the buffer's size
 * is right. Both return only an error of the channel, after which it is of no use. */
int wtimep_channel_send(const struct channel *channel, int peer, const void *bytes, size_t size,
                        int error);
int wtimep_channel_receive(const struct channel *channel, int peer, struct buffer *buffer,
                           int *error);

/* The second adds to `state` what the first has packed on another rank. */
typedef void channel_pack(const void *state, struct buffer *buffer);
typedef int channel_absorb(void *state, const void *bytes, size_t size);

/* Leaves the sum of all ranks' states in rank 0's, along a binomial tree. What a rank absorbs
 * always covers the ranks that come next after those that it has. `error` is this rank's so far; if
 * it is not 0, `state` is not touched. With NULL functions, the ranks only agree on the error. The
 * result is the same on all ranks. */
int wtimep_channel_reduce(const struct channel *channel, int error, channel_pack *pack,
                          channel_absorb *absorb, void *state);

/* Gives every rank the bytes of rank 0. */
int wtimep_channel_broadcast(const struct channel *channel, void *bytes, size_t size);

/* Gives every rank the `error` of rank 0. */
int wtimep_channel_announce(const struct channel *channel, int error);

/* Every rank packs a buffer for each of the first `takers` ranks, and those unpack theirs in the
 * order of the senders. Only on a channel of one rank may `items`, the buffers for each taker,
 * differ from 1. Empty buffers are not unpacked. */
struct delivery {
    int takers;
    size_t items;
    void (*pack)(void *context, size_t item, int taker, struct buffer *buffer);
    void (*unpack)(void *context, const char *bytes, const char *end);
    void *context;
};

/* Returns an error of the channel. Any other goes in `*error`, and from there to the takers.
 * Nothing is packed or unpacked while that is set. */
int wtimep_deliver(const struct channel *channel, const struct delivery *delivery, int *error);

#endif
