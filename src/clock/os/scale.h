/* For OS clocks that count in ticks of their own. */
#ifndef WTIME_SCALE_INCLUDED
#define WTIME_SCALE_INCLUDED

#include <stdint.h>

/* Returns ticks * ns / per_ticks without overflow, provided that the result fits 63 bits and that
 * `ns * per_ticks` fits 64. With `ns` a second, that allows a rate of up to 18 GHz. */
static inline int64_t scale_to_ns(uint64_t ticks, uint64_t ns, uint64_t per_ticks)
{
    return (int64_t)(ticks / per_ticks * ns + ticks % per_ticks * ns / per_ticks);
}

#endif
