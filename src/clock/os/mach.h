/* The macOS uptime clock. Its ticks are nanoseconds on Intel, but not on Apple silicon. */
#include <mach/mach_time.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "scale.h"

#define OS_NAME "mach_absolute_time"

/* The timebase never changes, so threads that race here store the same value. `denom` is 0 if the
 * call fails. */
static inline mach_timebase_info_data_t timebase(void)
{
    static _Atomic uint32_t numer, denom;
    mach_timebase_info_data_t base;

    base.denom = atomic_load_explicit(&denom, memory_order_acquire);
    base.numer = atomic_load_explicit(&numer, memory_order_relaxed);
    if (base.denom == 0 && mach_timebase_info(&base) == KERN_SUCCESS) {
        atomic_store_explicit(&numer, base.numer, memory_order_relaxed);
        atomic_store_explicit(&denom, base.denom, memory_order_release);
    }
    return base;
}

static inline bool os_read(int64_t *ns)
{
    const mach_timebase_info_data_t base = timebase();

    if (base.denom == 0)
        return false;
    *ns = scale_to_ns(mach_absolute_time(), base.numer, base.denom);
    return true;
}

static inline int64_t os_claimed_resolution_ns(void)
{
    const mach_timebase_info_data_t base = timebase();

    return base.denom == 0 ? 0 : ((int64_t)base.numer + base.denom - 1) / base.denom;
}
