#include "private_config.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "parcel.h"

/* A rank without memory for a parcel can still receive pieces of this size, and drop them. */
enum { PIECE_BYTES = 1 << 15 };

struct label {
    int64_t size, error;
};

void *wtimep_parcel_add(struct parcel *parcel, const void *bytes, size_t size)
{
    if (!parcel->bytes || parcel->capacity - parcel->size < size) {
        const size_t capacity = parcel->size + parcel->size / 2 + size + 1;
        void *larger = realloc(parcel->bytes, capacity);

        if (!larger) {
            parcel->is_incomplete = true;
            return NULL;
        }
        parcel->bytes = larger;
        parcel->capacity = capacity;
    }

    char *piece = (char *)parcel->bytes + parcel->size;

    parcel->size += size;
    return bytes ? memcpy(piece, bytes, size) : memset(piece, 0, size);
}

static size_t piece_size(size_t left)
{
    return left < PIECE_BYTES ? left : PIECE_BYTES;
}

static int send_parcel(const struct channel *channel, int taker, const struct parcel *parcel,
                       int error)
{
    const size_t size = error ? 0 : parcel->size;
    const struct label label = {(int64_t)size, error};
    int failure = channel->send(channel->context, taker, &label, sizeof label);

    for (size_t at = 0; at < size && !failure; at += PIECE_BYTES)
        failure = channel->send(channel->context, taker, (const char *)parcel->bytes + at,
                                piece_size(size - at));
    return failure;
}

static int receive_parcel(const struct channel *channel, int sender, struct parcel *parcel,
                          int *error)
{
    struct label label = {0};
    int failure = channel->receive(channel->context, sender, &label, sizeof label);
    const size_t size = failure ? 0 : (size_t)label.size;
    char *bytes = wtimep_parcel_add(parcel, NULL, size), dropped[PIECE_BYTES];

    for (size_t at = 0; at < size && !failure; at += PIECE_BYTES)
        failure = channel->receive(channel->context, sender, bytes ? bytes + at : dropped,
                                   piece_size(size - at));
    if (!*error)
        *error = failure ? failure : bytes ? (int)label.error : ENOMEM;
    return failure;
}

static void unpack(const struct delivery *delivery, const struct parcel *parcel, int error)
{
    if (!error && parcel->size)
        delivery->unpack(delivery->context, parcel->bytes, (char *)parcel->bytes + parcel->size);
}

static int send_all(const struct channel *channel, const struct delivery *delivery,
                    struct parcel *parcel, int *error)
{
    int failure = 0;

    for (size_t item = 0; item < delivery->items; item++)
        for (int taker = 0; taker < delivery->takers && !failure; taker++) {
            parcel->size = 0;
            if (!*error)
                delivery->pack(delivery->context, item, taker, parcel);
            if (!*error && parcel->is_incomplete)
                *error = ENOMEM;
            if (taker == channel->rank)
                unpack(delivery, parcel, *error);
            else
                failure = send_parcel(channel, taker, parcel, *error);
        }
    return failure;
}

/* All ranks go through the pairs of sender and taker in one order, so sends that block cannot
 * deadlock, and the takers work as a pipeline. */
int wtimep_deliver(const struct channel *channel, const struct delivery *delivery, int *error)
{
    struct parcel parcel = {0};
    int failure = 0;

    for (int sender = 0; sender < channel->size && !failure; sender++) {
        if (sender == channel->rank) {
            failure = send_all(channel, delivery, &parcel, error);
        } else if (channel->rank < delivery->takers) {
            parcel.size = 0;
            failure = receive_parcel(channel, sender, &parcel, error);
            unpack(delivery, &parcel, *error);
        }
    }
    free(parcel.bytes);
    return failure;
}
