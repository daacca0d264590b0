/* The clock of a kind that has a counter.
 *
 * The counter is never trusted for long. It only interpolates between readings of the OS clock,
 * under a *lease*: a straight line from ticks to nanoseconds that is good for a millisecond. A
 * read goes one of three ways:
 *   - Inside the lease, it is a multiplication: read_quickly().
 *   - Once the lease is due, however long ago, one reading of the OS clock confirms the known rate
 *     and starts the next lease: extend(). The read then takes its value the quick way, so that
 *     this work falls before an interval that the caller is about to time, not inside it.
 *   - With no rate yet, after a disagreement, and after every 63 extensions, one caller measures
 *     the rate (baseline.c) and draws a lease from that (line.c): read_slowly(). Whoever has no
 *     lease meanwhile returns the OS clock, so nobody ever waits.
 *
 * Time cannot go back, whatever the two clocks do between leases, because of three rules:
 *   1. No read returns less than the *floor*, a shared time that only rises.
 *   2. A value that comes from no lease is first put in the floor, and is at least the end of the
 *      last lease. That also *closes* the lease, since all its values are then below the floor.
 *   3. A new lease lies at least 1 ns above what remains of the old one, or else closes the old
 * one. That leaves the counter's own order within one lease as the only thing taken on trust.
 *
 * The header that configure names as WTIME_COUNTER_HEADER supplies:
 *   COUNTER_NAME                 for people
 *   counter_read()               64 bits, read after every earlier load
 *   counter_read_unordered()     the bare instruction
 *   COUNTER_FENCE()              optional: what counter_read() does before the bare instruction
 *   counter_distrust()           why the counter cannot be used here, or NULL
 *   COUNTER_NEEDS_BRANCH         optional: true if counter_read() waits only for the loads that an
 *                                earlier branch depends on
 */
#include "private_config.h"

#include <errno.h>

#include "baseline.h"
#include "clock.h"
#include "lease.h"
#include "line.h"
#include "raise.h"
#include "seconds.h"
#include WTIME_COUNTER_HEADER

#ifndef COUNTER_NEEDS_BRANCH
#define COUNTER_NEEDS_BRANCH false
#endif

#ifdef COUNTER_FENCE
#define FENCE_IS_SEPARATE true
#else
#define FENCE_IS_SEPARATE false
#define COUNTER_FENCE() (void)0
#endif

enum {
    EXTENSION_TRIES = 3,
    RETRY_NS = 10000, /* between attempts at a full renewal */
    /* A thread can be preempted while it writes a lease, and is missing in the child of a fork. The
     * next writer then takes another slot, which has its own baseline and two copies of a lease. */
    WRITERS = 3
};

struct lease_copy {
    _Alignas(64) _Atomic uint64_t start_tick;
    _Atomic uint64_t rate;
    _Atomic int64_t base_ns;
    _Atomic uint32_t due_ticks, extensions;
    _Atomic int64_t origin_ns; /* this and the next two are the seconds line */
    _Atomic uint64_t base_bits, seconds_rate;
};

/* A *sequence number* identifies a lease, as in a seqlock. Its high bits count the leases, and its
 * low bits are FIRST_COPY plus the byte offset of the copy that holds the lease. Two values stand
 * for no lease: a process starts with NO_LEASE_YET, and stays at COUNTER_OFF once it gets there. */
enum {
    NO_LEASE_YET = 0,
    COUNTER_OFF = sizeof(struct lease_copy),
    FIRST_COPY = 2 * sizeof(struct lease_copy),
    SEQUENCE_STEP = FIRST_COPY + sizeof(struct lease_copy[2 * WRITERS])
};

/* A read touches two cache lines, and an extension by the first writer only the first three. */
static struct {                              /* NOLINT(clang-analyzer-optin.performance.Padding) */
    _Alignas(128) _Atomic uint64_t sequence; /* of the lease in force */
    _Atomic int64_t floor_ns;
    _Atomic uint64_t measured_rate; /* for extensions */
    _Atomic int64_t origin_ns;      /* for the next seconds line: the one last asked for */
    _Atomic int64_t fused_limit_ns;
    atomic_int writer_taken[WRITERS];
    _Alignas(64) struct lease_copy copies[2 * WRITERS];

    _Atomic int64_t next_attempt_ns;
    _Atomic(const char *) trust; /* NULL until checked; TRUSTED, or why not */
    _Alignas(8) _Atomic uint64_t faults, frequency_hz;
    struct writer {
        uint64_t faults_known; /* if `faults` has grown past this, the baseline is discarded */
        struct baseline baseline;
    } writers[WRITERS];
} shared;

static const char TRUSTED[] = "";
static const char DROPPED[] = "the counter kept disagreeing with the OS clock";

static inline struct lease_copy *copy_of(uint64_t sequence)
{
    const size_t offset = (size_t)(sequence % SEQUENCE_STEP) - FIRST_COPY;
    struct lease_copy *copy = (struct lease_copy *)((char *)shared.copies + offset);

    __asm__("" : "+r"(copy)); /* or the compiler computes each field's address anew */
    return copy;
}

/* Loads what a read needs, with either the lease's rate or its seconds line. Unless the sequence
 * number is_current() afterwards, `*lease` may be a mixture of two leases. */
static inline void load_line(struct lease_copy *copy, bool in_seconds, struct lease *lease)
{
    lease->start_tick = LOAD_RELAXED(copy->start_tick);
    if (in_seconds) {
        lease->seconds.rate = LOAD_RELAXED(copy->seconds_rate);
        lease->seconds.base_bits = LOAD_RELAXED(copy->base_bits);
    } else {
        lease->rate = LOAD_RELAXED(copy->rate);
    }
    lease->base_ns = LOAD_RELAXED(copy->base_ns);
    lease->due_ticks = LOAD_RELAXED(copy->due_ticks);
    atomic_thread_fence(memory_order_acquire); /* pairs with the fence in publish() */
}

static inline bool is_current(uint64_t sequence)
{
    return LOAD_RELAXED(shared.sequence) == sequence;
}

static inline bool load_lease(uint64_t sequence, struct lease *lease)
{
    struct lease_copy *copy = copy_of(sequence);

    lease->extensions = LOAD_RELAXED(copy->extensions);
    lease->rate = LOAD_RELAXED(copy->rate);
    lease->seconds.origin_ns = LOAD_RELAXED(copy->origin_ns);
    load_line(copy, true, lease);
    return is_current(sequence);
}

/* Loads the current lease, or all zeros if there is none, and returns its sequence number. */
static inline uint64_t load_current(struct lease *lease)
{
    for (;;) {
        const uint64_t sequence = atomic_load(&shared.sequence);

        *lease = (struct lease){0};
        if (sequence < FIRST_COPY || load_lease(sequence, lease))
            return sequence;
    }
}

/* Takes a free writer slot and returns its index, or -1 if all are taken. */
static inline int take_writer(void)
{
    for (int writer = 0; writer < WRITERS; writer++)
        if (LIKELY(!atomic_exchange(&shared.writer_taken[writer], 1)))
            return writer;
    return -1;
}

static inline void release_writer(int writer)
{
    atomic_store_explicit(&shared.writer_taken[writer], 0, memory_order_release);
}

/* Makes `lease` current, unless another lease has followed `replaced` already. The caller must have
 * read `replaced` as the current sequence number after taking the writer slot. Only the slot's
 * owner publishes its two copies, so the copy that `replaced` does not refer to is then unused. */
ALWAYS_INLINE void publish(int writer, uint64_t replaced, const struct lease *lease)
{
    const uint64_t first = FIRST_COPY + (uint64_t)writer * sizeof(struct lease_copy[2]);
    const uint64_t low = replaced % SEQUENCE_STEP;
    const uint64_t sequence =
        replaced - low + SEQUENCE_STEP + first + (low == first) * sizeof(struct lease_copy);
    struct lease_copy *copy = copy_of(sequence);
    const struct seconds_line line = draw_seconds_line(lease, LOAD_RELAXED(shared.origin_ns));

    /* A reader that sees one of these stores also sees that its sequence number is out of date. */
    atomic_thread_fence(memory_order_release);
    STORE_RELAXED(copy->start_tick, lease->start_tick);
    STORE_RELAXED(copy->rate, lease->rate);
    STORE_RELAXED(copy->base_ns, lease->base_ns);
    STORE_RELAXED(copy->due_ticks, lease->due_ticks);
    STORE_RELAXED(copy->extensions, lease->extensions);
    STORE_RELAXED(copy->origin_ns, line.origin_ns);
    STORE_RELAXED(copy->base_bits, line.base_bits);
    STORE_RELAXED(copy->seconds_rate, line.rate);
    atomic_compare_exchange_strong(&shared.sequence, &replaced, sequence);
}

/* Applies rule 3 at the top of this file. Returns false if `lease` cannot replace `old` yet. */
static inline bool may_follow(struct lease *lease, const struct lease *old)
{
    if (UNLIKELY(lease->start_tick - old->start_tick < length_ticks(old)))
        return wtimep_line_lift(lease, old);
    if (UNLIKELY(lease->base_ns < end_ns(old)))
        raise_to(&shared.floor_ns, end_ns(old));
    return true;
}

/* Called when a quick read has failed, `elapsed` ticks into the lease of `sequence`. Returns true
 * if there is a newer lease now, whether this caller or another has published it. */
READ_PATH __attribute__((noinline)) static bool extend(uint64_t sequence, uint64_t elapsed)
{
    struct lease old, lease;
    int64_t os_ns;

    if (UNLIKELY(sequence < FIRST_COPY))
        return false;
    /* The next lease usually goes in the writer's other copy. */
    __builtin_prefetch(copy_of(sequence ^ sizeof(struct lease_copy)), 1);
    if (UNLIKELY(!load_lease(sequence, &old)))
        return true;
    /* `elapsed` is compared as signed, because an unordered read can take its tick from before the
     * lease began. Extending a lease that has just begun would close it, and time would jump ahead
     * by a millisecond. */
    if (UNLIKELY(old.extensions == 0) || UNLIKELY((int64_t)elapsed < (int64_t)old.due_ticks) ||
        UNLIKELY(atomic_load(&shared.floor_ns) >= end_ns(&old)))
        return false;

    const uint64_t rate = LOAD_RELAXED(shared.measured_rate);
    uint64_t before = old.start_tick + elapsed;

    /* If cold caches or an interrupt made the first reading slow, the second is quick. */
    for (int tries = 1;; tries++) {
        if (UNLIKELY(!wtimep_reference_read(&os_ns)))
            return false;

        const uint64_t after = counter_read();
        const enum extension result = wtimep_line_extend(&lease, &old, rate, before, os_ns, after);

        if (LIKELY(result == EXTENSION_DRAWN))
            break;
        if (result == EXTENSION_DISAGREES || tries == EXTENSION_TRIES)
            return false;
        before = after;
    }

    /* Threads that leave a barrier get here together. All but the first find the work done. */
    if (UNLIKELY(atomic_load(&shared.sequence) != sequence))
        return true;

    const int writer = may_follow(&lease, &old) ? take_writer() : -1;

    if (UNLIKELY(writer < 0))
        return false;
    if (LIKELY(atomic_load(&shared.sequence) == sequence))
        publish(writer, sequence, &lease);
    release_writer(writer);
    return true;
}

/* A full renewal: measures the rate again in writer slot `index`, and publishes a lease if the
 * counter agrees with the OS clock. */
static void renew(int index, int64_t os_ns)
{
    struct writer *writer = &shared.writers[index];
    struct baseline *baseline = &writer->baseline;
    struct lease old;
    const uint64_t sequence = load_current(&old);
    const uint64_t faults = atomic_load(&shared.faults);

    if (writer->faults_known != faults)
        *baseline = (struct baseline){.consecutive_faults = baseline->consecutive_faults};

    const enum finding finding = wtimep_baseline_add(baseline);
    const bool at_fault = finding == FOUND_FAULT || finding == FOUND_BROKEN;

    writer->faults_known = faults + at_fault;
    if (finding == FOUND_SOUND && sequence != COUNTER_OFF) {
        uint64_t rate;
        struct lease lease = wtimep_line_draw(baseline, &old, &rate);

        STORE_RELAXED(shared.frequency_hz, (uint64_t)(1e9 * baseline->ticks / baseline->ns));
        if (lease.extensions > 0)
            STORE_RELAXED(shared.measured_rate, rate);
        if (may_follow(&lease, &old))
            publish(index, sequence, &lease);
    }
    if (finding == FOUND_NOTHING) /* the OS clock is slow, so retry less often */
        raise_to(&shared.next_attempt_ns, os_ns + LEASE_NS / 4);
    if (at_fault)
        atomic_fetch_add(&shared.faults, 1);
    if (finding == FOUND_BROKEN)
        atomic_store(&shared.trust, DROPPED);
}

/* One caller in RETRY_NS gets to renew, unless `out_of_turn`. Returns false for the others. */
__attribute__((noinline)) static bool try_to_renew(int64_t os_ns, bool out_of_turn)
{
    int64_t turn_ns = atomic_load(&shared.next_attempt_ns);

    if ((os_ns < turn_ns && !out_of_turn) ||
        !atomic_compare_exchange_strong(&shared.next_attempt_ns, &turn_ns, os_ns + RETRY_NS))
        return false;

    const int writer = take_writer();

    if (writer < 0)
        return false;
    renew(writer, os_ns);
    release_writer(writer);
    return true;
}

/* If several threads get here at once, each checks, and the first to finish decides for all. */
__attribute__((cold)) static void check_trust(void)
{
    const int saved_errno = errno;
    const char *why = wtimep_setting() == SETTING_OS ? "WTIME_TIMER=os is set" : counter_distrust();
    const char *unchecked = NULL;

    atomic_store(&shared.fused_limit_ns, why ? 0 : fused_limit_ns());
    atomic_compare_exchange_strong(&shared.trust, &unchecked, why ? why : TRUSTED);
    errno = saved_errno;
}

static inline bool trusted(void)
{
    if (!atomic_load(&shared.trust))
        check_trust();
    return atomic_load(&shared.trust) == TRUSTED;
}

/* Ticks into the lease; UINT64_MAX if there is none or it is closed. */
static inline uint64_t elapsed_ticks(const struct lease *lease, int64_t floor_ns)
{
    return floor_ns < end_ns(lease) ? counter_read() - lease->start_tick : UINT64_MAX;
}

__attribute__((noinline)) static struct reading read_slowly(void)
{
    bool may_renew = true;

    for (;;) {
        struct lease lease;
        uint64_t sequence = load_current(&lease);
        const int64_t floor_ns = atomic_load(&shared.floor_ns);
        int64_t os_ns;

        if (sequence == COUNTER_OFF) {
            wtimep_reference_read(&os_ns);
            return (struct reading){.floor_ns = max64(os_ns, floor_ns)};
        }
        if (!trusted()) {
            raise_to(&shared.floor_ns, end_ns(&lease));
            atomic_compare_exchange_strong(&shared.sequence, &sequence, COUNTER_OFF);
            continue;
        }

        const uint64_t elapsed = elapsed_ticks(&lease, floor_ns);

        if (elapsed >= lease.due_ticks) {
            const int64_t latest_ns = max64(floor_ns, end_ns(&lease));

            may_renew &= wtimep_reference_read(&os_ns);

            /* If the counter says that the lease is over and the OS clock does not, the counter may
             * be faulty on this CPU alone. So this caller checks it, without waiting its turn. */
            const bool ended_early = elapsed >= length_ticks(&lease) && floor_ns < end_ns(&lease) &&
                                     os_ns + RETRY_NS < end_ns(&lease);

            if (may_renew && try_to_renew(os_ns, ended_early)) {
                may_renew = false;
                continue;
            }
            /* If a new lease has begun meanwhile, raising the floor above its start would send all
             * of its reads down this slow path. */
            if (atomic_load(&shared.sequence) != sequence)
                continue;
            if (elapsed >= length_ticks(&lease))
                return (struct reading){.floor_ns =
                                            raise_to(&shared.floor_ns, max64(os_ns, latest_ns))};
        }
        return (struct reading){lease, elapsed, floor_ns};
    }
}

enum read_kind { UNORDERED, ORDERED, ORDERED_WITH_SECONDS_LINE };

/* The fast path. Returns true, and fills `*now`, if the lease covers this moment and lies wholly
 * above the floor. Otherwise it fills `now->elapsed`, if the lease of `sequence` is still current.
 *
 * The next read's fence waits for the arithmetic here, so each cycle of it adds 1.3% to the cost of
 * a read. The statements are therefore ordered so that the CPU can load the lease while it reads
 * the counter, and multiply, which needs only the counter's low 32 bits, during the checks. */
ALWAYS_INLINE bool read_quickly(uint64_t sequence, enum read_kind kind, struct reading *now)
{
    now->elapsed = 0;
    if (UNLIKELY(sequence < FIRST_COPY))
        return false;

    struct lease_copy *copy = copy_of(sequence);
    struct lease *lease = &now->lease;
    const bool in_seconds = kind == ORDERED_WITH_SECONDS_LINE;

    /* Touch the copy first, so that a cache miss comes before the counter is read, and so outside
     * an interval that this read starts. */
    (void)LOAD_RELAXED(copy->rate);
    if (kind != UNORDERED)
        COUNTER_FENCE();
    load_line(copy, in_seconds, lease);

    /* The caller may just have loaded another thread's stamp, so the counter must be read after all
     * earlier loads. On Arm and Power, that takes load_line()'s fence and a branch after it. */
    const bool checks_first = kind != UNORDERED && COUNTER_NEEDS_BRANCH;

    if (checks_first && UNLIKELY(!is_current(sequence)))
        return false;

    /* The floor may be loaded on either side of the counter. Each kind has its quicker side. */
    const int64_t early_floor_ns = in_seconds ? LOAD_RELAXED(shared.floor_ns) : 0;
    const uint64_t tick =
        kind == UNORDERED || FENCE_IS_SEPARATE ? counter_read_unordered() : counter_read();
    uintptr_t low_elapsed = (uint32_t)tick - (uint32_t)lease->start_tick;

    now->elapsed = tick - lease->start_tick;
    COMPUTE_HERE(low_elapsed);
    /* The last comparison is unsigned, so it also fails for a counter that was reset. */
    if (UNLIKELY(!checks_first && !is_current(sequence)) ||
        UNLIKELY(lease->base_ns <= (in_seconds ? early_floor_ns : LOAD_RELAXED(shared.floor_ns))) ||
        UNLIKELY(now->elapsed >= lease->due_ticks))
        return false;
    now->elapsed = low_elapsed;
    return true;
}

static inline uint64_t acquire_sequence(void)
{
    return atomic_load_explicit(&shared.sequence, memory_order_acquire);
}

/* Extends the lease if need be. Returns false if the caller has to read slowly. */
ALWAYS_INLINE bool read_from_lease(enum read_kind kind, struct reading *now)
{
    for (;;) {
        const uint64_t sequence = acquire_sequence();

        if (LIKELY(read_quickly(sequence, kind, now)))
            return true;
        if (UNLIKELY(!extend(sequence, now->elapsed)))
            return false;
    }
}

__attribute__((noinline)) static int64_t read_ns_slowly(void)
{
    return reading_ns(read_slowly());
}

ALWAYS_INLINE int64_t read_ns(enum read_kind kind)
{
    struct reading now;

    return read_from_lease(kind, &now) ? lease_ns(&now.lease, now.elapsed) : read_ns_slowly();
}

READ_PATH wtime_instant wtime_now(void)
{
    return (wtime_instant){read_ns(ORDERED)};
}

READ_PATH wtime_instant wtime_now_unordered(void)
{
    return (wtime_instant){read_ns(UNORDERED)};
}

READ_PATH double wtime_seconds(void)
{
    struct reading now;

    if (!read_from_lease(ORDERED, &now))
        return to_seconds(read_ns_slowly());
    return lease_seconds(&now.lease, now.elapsed, LOAD_RELAXED(shared.fused_limit_ns));
}

/* This and wtimep_seconds_since() are read_from_lease()'s loop, split to save a stack frame. */
READ_PATH __attribute__((noinline)) static double extend_for(int64_t origin_ns, uint64_t sequence,
                                                             uint64_t elapsed)
{
    if (UNLIKELY(LOAD_RELAXED(shared.origin_ns) != origin_ns))
        STORE_RELAXED(shared.origin_ns, origin_ns);
    return LIKELY(extend(sequence, elapsed)) ? wtimep_seconds_since(origin_ns)
                                             : reading_seconds(read_slowly(), origin_ns);
}

READ_PATH double wtimep_seconds_since(int64_t origin_ns)
{
    const uint64_t sequence = acquire_sequence();
    struct reading now;

    if (LIKELY(sequence >= FIRST_COPY) &&
        LIKELY(LOAD_RELAXED(copy_of(sequence)->origin_ns) == origin_ns)) {
        if (LIKELY(read_quickly(sequence, ORDERED_WITH_SECONDS_LINE, &now)))
            return line_seconds(&now.lease.seconds, now.elapsed);
    } else if (LIKELY(read_quickly(sequence, ORDERED, &now))) {
        return to_seconds(lease_ns(&now.lease, now.elapsed) - origin_ns);
    }
    return extend_for(origin_ns, sequence, now.elapsed);
}

struct lease_status wtimep_lease_status(void)
{
    struct lease lease;

    read_slowly();
    load_current(&lease);

    const char *trust = atomic_load(&shared.trust);

    return (struct lease_status){.distrust = trust == TRUSTED ? NULL : trust,
                                 .dropped = trust == DROPPED,
                                 .running = elapsed_ticks(&lease, atomic_load(&shared.floor_ns)) <
                                            length_ticks(&lease),
                                 .faults = atomic_load(&shared.faults),
                                 .frequency_hz = atomic_load(&shared.frequency_hz)};
}
