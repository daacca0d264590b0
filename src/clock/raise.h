/* A time that only rises, shared without a lock. */
#ifndef WTIME_RAISE_INCLUDED
#define WTIME_RAISE_INCLUDED

#include <stdatomic.h>
#include <stdint.h>

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Makes `*mark` at least `ns`, and returns what it then holds. */
static inline int64_t raise_to(_Atomic int64_t *mark, int64_t ns)
{
    int64_t seen = atomic_load(mark);

    while (seen < ns && !atomic_compare_exchange_weak(mark, &seen, ns))
        continue;
    return max64(seen, ns);
}

#endif
