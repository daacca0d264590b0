/* The Windows performance counter. */
#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

#include "clock/promise.h"
#include "clock/raise.h"
#include "scale.h"

#define OS_NAME "QueryPerformanceCounter"

enum { SECOND_NS = 1000000000, USUAL_QPC_HZ = 10000000 };

/* The frequency is fixed at boot, so threads that race here store the same value. Returns 0 if the
 * call fails. */
static inline uint64_t qpc_hz(void)
{
    static _Alignas(8) _Atomic uint64_t known_hz;
    const uint64_t hz = atomic_load_explicit(&known_hz, memory_order_relaxed);
    LARGE_INTEGER asked;

    if (hz != 0 || !QueryPerformanceFrequency(&asked))
        return hz;
    atomic_store_explicit(&known_hz, (uint64_t)asked.QuadPart, memory_order_relaxed);
    return (uint64_t)asked.QuadPart;
}

static inline bool os_read(int64_t *ns)
{
    /* Windows lets one thread read a tick less than another has already read. A long step back is
     * passed on, so that reference.c carries on from it. */
    static _Alignas(8) _Atomic int64_t latest_ns;
    const uint64_t hz = qpc_hz();
    int64_t own_ns;

    do {
        int64_t seen_ns = atomic_load(&latest_ns);
        LARGE_INTEGER now;

        if (hz == 0 || !QueryPerformanceCounter(&now))
            return false;
        own_ns = hz == USUAL_QPC_HZ ? now.QuadPart * (SECOND_NS / USUAL_QPC_HZ)
                                    : scale_to_ns((uint64_t)now.QuadPart, SECOND_NS, hz);
        if (seen_ns - own_ns > MAX_STEP_BACK_NS)
            atomic_compare_exchange_strong(&latest_ns, &seen_ns, own_ns);
        *ns = raise_to(&latest_ns, own_ns);
    } while (*ns - own_ns > MAX_STEP_BACK_NS);
    return true;
}

static inline int64_t os_claimed_resolution_ns(void)
{
    const uint64_t hz = qpc_hz();

    return hz == 0 ? 0 : (int64_t)((SECOND_NS + hz - 1) / hz);
}
