/* A time that is set once, without a lock. If several threads race, the first decides for all. */
#ifndef WTIME_START_INCLUDED
#define WTIME_START_INCLUDED

#include <stdatomic.h>
#include <stdint.h>

/* The word holds the time plus one unit, or 0 until it is set. Where a 64-bit atomic would take a
 * lock, the time is rounded down to about a second, so that it fits 32 bits. */
#if ATOMIC_LLONG_LOCK_FREE == 2
typedef uint64_t start_word;
enum { START_UNIT_SHIFT = 0 };
#else
typedef uint32_t start_word;
enum { START_UNIT_SHIFT = 30 };
#endif

/* `ns` must not be negative. */
static inline void set_start(_Atomic start_word *word, int64_t ns)
{
    start_word unset = 0;

    atomic_compare_exchange_strong(word, &unset, (start_word)(ns >> START_UNIT_SHIFT) + 1);
}

static inline int64_t start_to_ns(start_word word)
{
    return (int64_t)(word - 1) << START_UNIT_SHIFT;
}

#endif
