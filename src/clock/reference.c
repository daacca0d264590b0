/* The OS clock, and what is returned when the call to it fails or its origin moves back.
 *
 * The header that configure names as WTIME_OS_HEADER supplies:
 *   OS_NAME                          the clock's name, for people
 *   bool os_read(int64_t *ns)        never negative, never going back; keeps errno
 *   os_claimed_resolution_ns()       what the OS says; 0 if it says nothing
 *   OS_IS_SLEWED                     optional: true if NTP changes the clock's rate
 */
#include "private_config.h"

#include <stdatomic.h>

#include "clock.h"
#include "promise.h"
#include WTIME_OS_HEADER

#ifndef OS_IS_SLEWED
#define OS_IS_SLEWED false
#endif

/* A failed read must not turn time back, yet recording every reading would make all threads write
 * one word. So only the end of the current period is recorded, and time stands there while the
 * call fails. A period is a millisecond, or a second where the word has to fit 32 bits. */
#if ATOMIC_LLONG_LOCK_FREE == 2
typedef uint64_t mark_word;
enum { PERIOD_SHIFT = 20 };
#else
typedef uint32_t mark_word;
enum { PERIOD_SHIFT = 30 };
#endif

/* The end of the latest period, as the number of periods since the origin, shifted left by one bit.
 * The low bit, HELD, is set once a failed read has returned that time. No later read is less. */
static _Alignas(8) _Atomic mark_word high_water_mark;
enum { HELD = 1 };
static atomic_int has_failed;

static inline int64_t mark_ns(mark_word word)
{
    return (int64_t)(word >> 1) << PERIOD_SHIFT;
}

/* A process that is restored from a checkpoint may find an OS clock that reads less than before.
 * Such steps are summed here, in whole periods, and added to every reading. */
static _Alignas(8) _Atomic mark_word restored_periods;

static inline bool read_with_periods(mark_word periods, int64_t *ns)
{
    if (UNLIKELY(!os_read(ns)))
        return false;
    *ns += (int64_t)periods << PERIOD_SHIFT;
    return true;
}

static inline bool is_far_behind(int64_t ns, mark_word mark)
{
    return mark_ns(mark) - ns > MAX_STEP_BACK_NS + (INT64_C(1) << PERIOD_SHIFT);
}

/* A reading that is far behind may only be old, or bad, so this takes another before it adds a
 * step. It loads the mark first, so that only a step can put that reading behind. */
__attribute__((cold, noinline)) static void add_any_step(void)
{
    mark_word periods = atomic_load(&restored_periods);
    const mark_word mark = atomic_load(&high_water_mark);
    int64_t ns;

    if (!read_with_periods(periods, &ns) || !is_far_behind(ns, mark))
        return;

    const mark_word gap = (mark_word)((mark_ns(mark) - ns) >> PERIOD_SHIFT) + 1;

    /* If another thread has added this step already, the exchange fails. */
    atomic_compare_exchange_strong(&restored_periods, &periods, periods + gap);
}

READ_PATH bool wtimep_reference_read(int64_t *ns)
{
    mark_word periods, seen;

    /* A reading from before a step may be ahead of where time has resumed, so it is taken again. */
    do {
        periods = atomic_load(&restored_periods);
        if (UNLIKELY(!read_with_periods(periods, ns))) {
            atomic_store(&has_failed, 1);
            *ns = mark_ns(atomic_fetch_or(&high_water_mark, HELD));
            return false;
        }

        const mark_word needed = (mark_word)((*ns >> PERIOD_SHIFT) + 1) << 1;

        seen = LOAD_RELAXED(high_water_mark);
        while (seen < needed)
            if (LIKELY(atomic_compare_exchange_weak(&high_water_mark, &seen, needed)))
                seen = needed;
        if (UNLIKELY(is_far_behind(*ns, seen)))
            add_any_step();
    } while (UNLIKELY(is_far_behind(*ns, seen) || atomic_load(&restored_periods) != periods));
    if (seen & HELD)
        *ns = mark_ns(seen);
    return !(seen & HELD);
}

wtime_instant wtime_now_reference(void)
{
    wtime_instant now;

    wtimep_reference_read(&now.ns);
    return now;
}

bool wtimep_reference_is_slewed(void)
{
    return OS_IS_SLEWED;
}

void wtimep_reference_describe(wtime_clock_info *info)
{
    info->reference = OS_NAME;
    info->claimed_resolution.ns = os_claimed_resolution_ns();
    info->os_clock_failed = atomic_load(&has_failed);
}
