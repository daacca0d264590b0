/* Time that counts from the first call, as MPI libraries count MPI_Wtime. */
#include "private_config.h"

#include "clock.h"
#include "start.h"

static _Alignas(8) _Atomic start_word first_call;

static inline int64_t first_call_ns(void)
{
    if (UNLIKELY(atomic_load(&first_call) == 0))
        set_start(&first_call, wtime_now().ns);
    return start_to_ns(atomic_load(&first_call));
}

wtime_span wtime_since_start(void)
{
    const int64_t origin_ns = first_call_ns();

    return (wtime_span){wtime_now().ns - origin_ns};
}
