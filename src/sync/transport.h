/* The caller's transport, as wtime_sync_measure() and a keeper both use it. */
#ifndef WTIME_TRANSPORT_INCLUDED
#define WTIME_TRANSPORT_INCLUDED

#include <stdbool.h>
#include <wtime/sync.h>

/* Copies as much as the caller's version of the struct has, and fills in the defaults. Returns
 * whether the other ranks can be reached with it, and so be told of any further fault. */
bool wtimep_transport_copy(wtime_sync_transport *copy, const wtime_sync_transport *given,
                           size_t size);

/* Whether the optional fields are in range. */
bool wtimep_transport_is_sound(const wtime_sync_transport *transport);

static inline int64_t transport_now_ns(const wtime_sync_transport *transport)
{
    return (transport->now ? transport->now(transport->context) : wtime_now_reference()).ns;
}

/* Every number travels as eight bytes, with the most significant first. */
static inline uint64_t network_order(uint64_t number)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    return __builtin_bswap64(number);
#else
    return number;
#endif
}

#endif
