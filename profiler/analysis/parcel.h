/* Bytes that grow at the end, and their delivery between ranks. */
#ifndef WTIME_PARCEL_INCLUDED
#define WTIME_PARCEL_INCLUDED

#include <stdbool.h>

#include "regions/channel.h"

/* Empty when zeroed. To free it, free `bytes`. */
struct parcel {
    void *bytes;
    size_t size, capacity;
    bool is_incomplete; /* memory ran out */
};

/* Adds a copy of `bytes`, or zeros if that is NULL. Returns where, or NULL if memory ran out.
 * Nothing is padded, so the sizes have to keep the pieces aligned. */
void *wtimep_parcel_add(struct parcel *parcel, const void *bytes, size_t size);

/* Returns the piece at `*cursor`, and moves past it. */
static inline const void *parcel_take(const char **cursor, size_t size)
{
    const char *piece = *cursor;

    *cursor += size;
    return piece;
}

/* Every rank packs a parcel for each of the first `takers` ranks, and those unpack theirs in the
 * order of the senders. Only on a channel of one rank may `items`, the parcels for each taker,
 * differ from 1. Empty parcels are not unpacked. */
struct delivery {
    int takers;
    size_t items;
    void (*pack)(void *context, size_t item, int taker, struct parcel *parcel);
    void (*unpack)(void *context, const char *bytes, const char *end);
    void *context;
};

/* Collective. Returns an error of the channel, after which it is of no use. Any other goes in
 * `*error`, and from there to the takers. Nothing is packed or unpacked while that is set. */
int wtimep_deliver(const struct channel *channel, const struct delivery *delivery, int *error);

#endif
