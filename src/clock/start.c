/* Time that counts from the first call, as MPI libraries count MPI_Wtime. */
#include "private_config.h"

#include "clock.h"
#include "start.h"

static _Alignas(8) _Atomic start_word first_call;

/* Returns when the first call was made, which may be now. */
__attribute__((noinline)) static int64_t start_once(void)
{
    set_start(&first_call, wtime_now().ns);
    return start_to_ns(atomic_load(&first_call));
}

wtime_span wtime_since_start(void)
{
    const start_word word = atomic_load(&first_call);
    const int64_t origin_ns = LIKELY(word != 0) ? start_to_ns(word) : start_once();

    return (wtime_span){wtime_now().ns - origin_ns};
}

/* With two calls, the usual one needs no stack frame. */
READ_PATH double wtime_seconds_since_start(void)
{
    const start_word word = atomic_load(&first_call);

    return LIKELY(word != 0) ? wtimep_seconds_since(start_to_ns(word))
                             : wtimep_seconds_since(start_once());
}
