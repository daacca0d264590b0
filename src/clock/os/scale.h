/* For OS clocks that count in ticks of their own. */
#ifndef WTIME_SCALE_INCLUDED
#define WTIME_SCALE_INCLUDED

#include <stdint.h>

/* `ticks` in ns, where `per_ticks` of them take `ns`. Exact at any uptime that 63 bits of ns can
 * hold, as long as `ns * per_ticks` fits 64 bits: for a second, up to 18 GHz. */
static inline int64_t scale_to_ns(uint64_t ticks, uint64_t ns, uint64_t per_ticks)
{
    return (int64_t)(ticks / per_ticks * ns + ticks % per_ticks * ns / per_ticks);
}

#endif
