/* wtime_sync_clock: global time that never goes back, and whose readers never wait.
 *
 * This is a sequence lock with two copies of the course. Readers use the copy that `sequence`
 * names, while the writer fills the other. No reading is ever below the *floor*.
 *
 * An odd sequence number means that the course is about to be replaced. While it is odd, the writer
 * and every reader raise the floor to the time that they read. So the new course cannot show an
 * earlier time than the old one did, however long the writer is preempted. A slew starts at the old
 * course's reading, so the floor holds it up only after such a preemption. */
#include "private_config.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "course.h"
#include "mapped.h"

enum { COURSE_WORDS = sizeof(struct course) / sizeof(uintptr_t) };

#if ATOMIC_LLONG_LOCK_FREE == 2
typedef _Atomic int64_t shared_floor;
#define load_floor atomic_load_explicit
#define raise_floor raise_to
#else
/* This CPU's 64-bit atomics would need libatomic. So the floor has a spin lock, for which a reader
 * may have to wait. */
typedef struct {
    atomic_int is_locked;
    int64_t ns;
} shared_floor;

static int64_t raise_floor(shared_floor *floor, int64_t ns)
{
    while (atomic_exchange(&floor->is_locked, 1))
        continue;
    ns = floor->ns = max64(floor->ns, ns);
    atomic_store(&floor->is_locked, 0);
    return ns;
}

#define load_floor(floor, order) raise_floor(floor, INT64_MIN)
#endif

struct wtime_sync_clock {
    atomic_uint sequence;
    _Alignas(8) shared_floor floor_ns;
    atomic_uintptr_t courses[2][COURSE_WORDS];
};

/* The copy may mix two courses. The caller finds that out by loading `sequence` again. */
static inline void load_words(void *copy, atomic_uintptr_t *words, size_t size)
{
    for (size_t i = 0; i < size / sizeof *words; i++) {
        const uintptr_t word = atomic_load_explicit(&words[i], memory_order_relaxed);

        memcpy((char *)copy + i * sizeof word, &word, sizeof word);
    }
}

#define LOAD_FIELD(course, words, field)                                                           \
    load_words(&(course).field, (words) + offsetof(struct course, field) / sizeof *(words),        \
               sizeof(int64_t))

/* A reader's CPU may load `sequence` some cycles ahead of the counter read that comes before it in
 * the program. The writer reads the clock eight times before publishing, which takes longer than
 * that reordering. */
enum { SETTLING_READS = 8 };

/* A writer that took over 10 us was preempted, and plans its slew again, up to three times. */
enum { HELD_UP_NS = 10000, MAX_PLANS = 3 };

static inline atomic_uintptr_t *words_of(wtime_sync_clock *clock, unsigned sequence)
{
    return clock->courses[sequence / 2 % 2];
}

static void store_course(wtime_sync_clock *clock, unsigned sequence, struct course course)
{
    uintptr_t words[COURSE_WORDS];

    memcpy(words, &course, sizeof words);
    /* These pair with the readers' fences: a reader that sees a new word also sees that `sequence`
     * has changed, and tries again. */
    for (int i = 0; i < COURSE_WORDS; i++)
        atomic_store_explicit(&words_of(clock, sequence)[i], words[i], memory_order_release);
}

/* Reads the clock at `local_ns`, and copies the course that was in use. */
static int64_t read_with_course(wtime_sync_clock *clock, int64_t local_ns, struct course *course)
{
    for (;;) {
        const unsigned sequence = atomic_load(&clock->sequence);

        load_words(course, words_of(clock, sequence), sizeof *course);
        atomic_thread_fence(memory_order_acquire); /* pairs with the stores of store_course() */
        if (atomic_load(&clock->sequence) != sequence)
            continue;

        const int64_t ns = on_course(course, local_ns);

        if (sequence % 2 == 0)
            return max64(ns, load_floor(&clock->floor_ns, memory_order_seq_cst));

        /* The reading may be returned only if it reached the floor before the course changed. */
        const int64_t floor_ns = raise_floor(&clock->floor_ns, ns);

        if (atomic_load(&clock->sequence) == sequence)
            return floor_ns;
    }
}

__attribute__((noinline)) static int64_t map_slowly(wtime_sync_clock *clock, int64_t local_ns)
{
    struct course course;

    return read_with_course(clock, local_ns, &course);
}

__attribute__((always_inline)) static inline int64_t map(wtime_sync_clock *clock, int64_t local_ns)
{
    /* Pairs with the last store in wtime_sync_clock_slew(). */
    const unsigned sequence = atomic_load_explicit(&clock->sequence, memory_order_acquire);
    atomic_uintptr_t *words = words_of(clock, sequence);
    struct course course;

    LOAD_FIELD(course, words, slew_end_ns);
    LOAD_FIELD(course, words, steady.epoch_ns);
    LOAD_FIELD(course, words, steady.offset_ns);
    LOAD_FIELD(course, words, steady.drift);
    atomic_thread_fence(memory_order_acquire); /* pairs with the stores of store_course() */
    if (__builtin_expect(atomic_load_explicit(&clock->sequence, memory_order_relaxed) ==
                                 (sequence & ~1U) &&
                             local_ns >= course.slew_end_ns,
                         1)) {
        const int64_t ns = on_segment(course.steady, local_ns);

        if (__builtin_expect(ns >= load_floor(&clock->floor_ns, memory_order_relaxed), 1))
            return ns;
    }
    return map_slowly(clock, local_ns);
}

int64_t wtimep_sync_clock_map(wtime_sync_clock *clock, int64_t local_ns)
{
    return map(clock, local_ns);
}

wtime_instant wtime_sync_clock_now(wtime_sync_clock *clock)
{
    return (wtime_instant){map(clock, wtime_now().ns)};
}

double wtimep_sync_clock_seconds(wtime_sync_clock *clock)
{
    return wtime_instant_to_s((wtime_instant){map(clock, wtime_now().ns)});
}

wtime_span wtimep_sync_clock_bound(wtime_sync_clock *clock)
{
    const int64_t local_ns = wtime_now().ns;
    struct course course;
    const int64_t shown_ns = read_with_course(clock, local_ns, &course);

    return wtimep_course_bound(&course, local_ns, shown_ns);
}

/* Stores the course that is to follow `sequence`'s, and returns it. The floor is loaded before the
 * time is read, since readers raise it to later times while the writer is held up. */
static struct course plan(wtime_sync_clock *clock, unsigned sequence, const wtime_sync_model *model,
                          wtime_span length)
{
    const int64_t floor_ns = load_floor(&clock->floor_ns, memory_order_seq_cst);
    const int64_t local_ns = wtime_now().ns;
    struct course course;

    read_with_course(clock, local_ns, &course);
    course =
        wtimep_course_to(model, local_ns, max64(floor_ns, on_course(&course, local_ns)), length.ns);
    store_course(clock, sequence + 2, course);
    for (int i = 0; i < SETTLING_READS; i++)
        wtime_sync_clock_now(clock);
    return course;
}

/* Readers stay on the old course until the switch, so a slew that began long before it would show
 * as a step. */
static bool is_out_of_date(const struct course *course)
{
    return course->slew_end_ns != INT64_MIN && wtime_now().ns - course->slew.epoch_ns > HELD_UP_NS;
}

wtime_instant wtime_sync_clock_slew(wtime_sync_clock *clock, const wtime_sync_model *model,
                                    wtime_span length)
{
    /* The number is already odd in a child that was forked during another thread's call. */
    const unsigned sequence = atomic_fetch_or(&clock->sequence, 1) & ~1U;
    struct course course = plan(clock, sequence, model, length);

    for (int plans = 1; plans < MAX_PLANS && is_out_of_date(&course); plans++)
        course = plan(clock, sequence, model, length);
    atomic_store(&clock->sequence, sequence + 2);
    return (wtime_instant){max64(0, course.slew_end_ns)};
}

void wtime_sync_clock_set(wtime_sync_clock *clock, const wtime_sync_model *model)
{
    wtime_sync_clock_slew(clock, model, wtime_span_from_ns(0));
}

wtime_sync_clock *wtime_sync_clock_create(const wtime_sync_model *model)
{
    wtime_sync_clock *clock = calloc(1, sizeof *clock);

    if (clock)
        store_course(clock, 0, wtimep_course_to(model, 0, 0, 0));
    return clock;
}

void wtime_sync_clock_destroy(wtime_sync_clock *clock)
{
    free(clock);
}
