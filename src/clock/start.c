/* Time that counts from the first call, as MPI libraries count MPI_Wtime. */
#include "private_config.h"

#include <stdatomic.h>

#include "clock.h"

/* Where a 64-bit atomic would take a lock, the start is rounded down to about a second, so that it
 * fits 32 bits. */
#if ATOMIC_LLONG_LOCK_FREE == 2
typedef uint64_t start_word;
enum { UNIT_SHIFT = 0 };
#else
typedef uint32_t start_word;
enum { UNIT_SHIFT = 30 };
#endif

/* The time of the first call plus one unit, or 0 until then. */
static _Alignas(8) _Atomic start_word start;

wtime_span wtime_since_start(void)
{
    start_word word = atomic_load_explicit(&start, memory_order_acquire);

    if (UNLIKELY(word == 0)) {
        /* If several threads race here, the first to store decides for all. */
        atomic_compare_exchange_strong(&start, &word,
                                       (start_word)(wtime_now().ns >> UNIT_SHIFT) + 1);
        word = atomic_load(&start);
    }
    return (wtime_span){wtime_now().ns - ((int64_t)(word - 1) << UNIT_SHIFT)};
}
