/* Merging what the ranks of a job have, over any transport.
 *
 * The functions are collective, and their results are 0 or an errno value. A rank that has failed
 * still takes its part and passes its error on, so nobody waits for it in vain. */
#ifndef WTIME_CHANNEL_INCLUDED
#define WTIME_CHANNEL_INCLUDED

#include <stddef.h>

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

/* Returns the size of `state` in bytes, and writes them unless `bytes` is NULL. */
typedef size_t channel_pack(const void *state, void *bytes);

/* Adds to `state` what another rank packed. The bytes are aligned as by malloc. */
typedef int channel_absorb(void *state, const void *bytes, size_t size);

/* Leaves the sum of all ranks' states in rank 0's, along a binomial tree. What a rank absorbs
 * always covers the ranks that come next after those that it has. `error` is this rank's so far; if
 * it is not 0, `state` is not touched. The result is the same on all ranks. */
int wtimep_channel_reduce(const struct channel *channel, int error, channel_pack *pack,
                          channel_absorb *absorb, void *state);

/* Gives every rank the bytes of rank 0. */
int wtimep_channel_broadcast(const struct channel *channel, void *bytes, size_t size);

/* Gives every rank the `error` of rank 0. */
int wtimep_channel_announce(const struct channel *channel, int error);

/* Gives every rank an error if any has one. */
int wtimep_channel_agree(const struct channel *channel, int error);

#endif
