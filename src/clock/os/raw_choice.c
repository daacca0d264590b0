/* Chooses CLOCK_MONOTONIC_RAW, unless it is slow to read or runs at a wrong rate.
 *
 * It is a system call on some kernels, such as x86 Linux before 5.3, while CLOCK_MONOTONIC is
 * answered in user space. Vendors backport, so the version does not tell. And where the kernel has
 * a wrong frequency for the counter, as in some WSL2 guests, NTP corrects only the other clocks.
 *
 * The two clocks can be seconds apart, so all processes of a node have to choose alike. The costs
 * are either equal or several times apart, and they are compared in rounds of which the majority
 * decides. The rates are compared until the answer is certain. Neither a few interrupts nor a
 * change of the CPU's speed can then tip the result. */
#include "private_config.h"

#include <time.h>

#include "clock/clock.h"
#include "raw_choice.h"

#ifdef CLOCK_MONOTONIC_RAW
#include <errno.h>
#include <stdatomic.h>

enum {
    MAJORITY = 4,
    STEPS_PER_BATCH = 6, /* of the clock, so that rounding is small beside the batch's time */
    MAX_BATCH = 64,
    /* The raw clock may be off by 1%. NTP corrects a sound crystal by less than 0.1%. */
    OFF_RATE_FRACTION = 100,
    MAX_COMPARISONS = 4096
};

enum { NOT_CHOSEN, CHOSE_RAW, CHOSE_MONOTONIC };
static atomic_int choice;

/* 0 if the call fails. */
static int64_t read_clock(clockid_t id)
{
    struct timespec now = {0};

    clock_gettime(id, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The number of reads in a batch, or 0 if the clock is too coarse to time one. */
static inline int batch_size(void)
{
    int64_t last_ns = read_clock(CLOCK_MONOTONIC);

    for (int reads = 1, steps = 0; reads <= MAX_BATCH; reads++) {
        const int64_t ns = read_clock(CLOCK_MONOTONIC);

        steps += ns != last_ns;
        last_ns = ns;
        if (steps == STEPS_PER_BATCH)
            return reads;
    }
    return 0;
}

/* Times a batch that began at `*clock_ns`, which is moved on to its end. */
static inline int64_t batch_ns(clockid_t id, int reads, int64_t *clock_ns)
{
    const int64_t start_ns = *clock_ns;

    for (int i = 1; i < reads; i++)
        read_clock(id);
    *clock_ns = read_clock(CLOCK_MONOTONIC);
    return *clock_ns - start_ns;
}

static inline bool raw_is_slow(int reads)
{
    int64_t clock_ns = read_clock(CLOCK_MONOTONIC);
    int slow = 0, fast = 0;

    while (slow < MAJORITY && fast < MAJORITY) {
        const int64_t monotonic_ns = batch_ns(CLOCK_MONOTONIC, reads, &clock_ns);

        if (batch_ns(CLOCK_MONOTONIC_RAW, reads, &clock_ns) > monotonic_ns + monotonic_ns / 2)
            slow++;
        else
            fast++;
    }
    return slow == MAJORITY;
}

/* Each raw reading lies between two of CLOCK_MONOTONIC. Their distance, the width, bounds the error
 * of the raw clock's lead, and a width of 0 is less than the clock's step, so it bounds nothing. */
static inline bool raw_is_off_rate(void)
{
    int64_t first_ns = 0, first_lead_ns = 0, first_width_ns = INT64_MAX;

    for (int i = 0; i < MAX_COMPARISONS; i++) {
        const int64_t ns = read_clock(CLOCK_MONOTONIC);
        const int64_t lead_ns = read_clock(CLOCK_MONOTONIC_RAW) - ns;
        const int64_t width_ns = read_clock(CLOCK_MONOTONIC) - ns;

        if (width_ns <= 0)
            continue;
        if (width_ns < first_width_ns / 2) {
            first_ns = ns;
            first_lead_ns = lead_ns;
            first_width_ns = width_ns;
        }

        const int64_t excess_ns =
            __builtin_llabs(lead_ns - first_lead_ns) - (ns - first_ns) / OFF_RATE_FRACTION;

        /* Doubled, since the rounding of a coarse clock can add as much again. */
        if (excess_ns > 2 * (first_width_ns + width_ns))
            return true;
        if (excess_ns < -(first_width_ns + width_ns))
            break;
    }
    return false;
}

/* If several threads get here at once, each measures, and the first to finish decides for all. */
__attribute__((cold, noinline)) static int choose(void)
{
    const int saved_errno = errno;
    const int reads = batch_size();
    const bool is_unfit = reads > 0 && (raw_is_slow(reads) || raw_is_off_rate());
    int unset = NOT_CHOSEN;

    atomic_compare_exchange_strong(&choice, &unset, is_unfit ? CHOSE_MONOTONIC : CHOSE_RAW);
    errno = saved_errno;
    return atomic_load(&choice);
}

READ_PATH int wtimep_raw_clock_id(void)
{
    int chosen = atomic_load_explicit(&choice, memory_order_relaxed);

    if (chosen == NOT_CHOSEN)
        chosen = choose();
    return chosen == CHOSE_RAW ? CLOCK_MONOTONIC_RAW : CLOCK_MONOTONIC;
}
#endif
