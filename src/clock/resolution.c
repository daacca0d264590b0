/* Wtick: the larger of what the clock claims and what sampling shows. */
#include "private_config.h"

#include <errno.h>
#include <stdatomic.h>

#include "clock.h"

enum {
    SAMPLING_NS = 20000000,
    STUCK_NS = 1000000000 /* the resolution of a clock that was never seen to move */
};

/* 0 until measured. If several threads measure at once, the first to finish decides for all. */
static _Atomic int32_t observed_ns, resolution_ns;

static inline int32_t first_wins(_Atomic int32_t *result, int64_t ns)
{
    int32_t unset = 0;

    atomic_compare_exchange_strong(result, &unset, (int32_t)(ns < STUCK_NS ? ns : STUCK_NS));
    return atomic_load(result);
}

static int64_t read_reference(void)
{
    return wtime_now_reference().ns;
}

/* Any read may come from either the OS clock or the counter, so the coarser one counts. */
static inline int64_t sample_ns(void)
{
    int64_t unused;

    if (!wtimep_reference_read(&unused))
        return STUCK_NS;

    const int64_t os_ns = wtimep_sample_step(read_reference, SAMPLING_NS);

    if (os_ns == 0)
        return STUCK_NS;

    const int64_t counter_ns = wtimep_counter_step_ns();

    return counter_ns > os_ns ? counter_ns : os_ns;
}

double wtime_resolution(void)
{
    int32_t ns = atomic_load(&resolution_ns);

    if (ns == 0) {
        const int saved_errno = errno;
        const int64_t sampled_ns = first_wins(&observed_ns, sample_ns());
        wtime_clock_info os;

        wtimep_reference_describe(&os);
        ns = first_wins(&resolution_ns, os.claimed_resolution.ns > sampled_ns
                                            ? os.claimed_resolution.ns
                                            : sampled_ns);
        errno = saved_errno;
    }
    return ns / 1e9;
}

int64_t wtimep_observed_resolution_ns(void)
{
    wtime_resolution();

    const int32_t ns = atomic_load(&observed_ns);

    return ns == STUCK_NS ? 0 : ns;
}
