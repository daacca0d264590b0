/* Global time that never goes back, and whose readers never wait.
 *
 * There are two lines, of which `turn` names the one in use, and a floor under every reading. An
 * odd turn means that the line is about to be replaced: the writer puts its present value in the
 * floor, and so does every reader from then on, however long the writer is held up. */
#include "private_config.h"

#include <stdlib.h>
#include <wtime/sync.h>

#include "clock/raise.h"
#include "model.h"

struct line {
    _Alignas(8) _Atomic int64_t epoch_ns, offset_ns, drift;
};

struct wtime_sync_clock {
    atomic_uint turn;
    _Alignas(8) _Atomic int64_t floor_ns;
    struct line lines[2];
};

/* A CPU may load `turn` some cycles ahead of the counter read that comes before it in the
 * program. So many reads of the writer's outlast that. */
enum { SETTLING_READS = 8 };

static inline struct line *line_of(wtime_sync_clock *clock, unsigned turn)
{
    return &clock->lines[turn / 2 % 2];
}

/* wtime_sync_to_global(), without the saturation that no present time needs. */
static inline int64_t on_line(struct line *line, int64_t local_ns)
{
    const int64_t age_ns = local_ns - atomic_load_explicit(&line->epoch_ns, memory_order_relaxed);

    return local_ns + atomic_load_explicit(&line->offset_ns, memory_order_relaxed) +
           drifted_ns(age_ns, atomic_load_explicit(&line->drift, memory_order_relaxed));
}

static void store_line(struct line *line, const wtime_sync_model *model)
{
    atomic_store(&line->epoch_ns, model->epoch.ns);
    atomic_store(&line->offset_ns, model->offset.ns);
    atomic_store(&line->drift, fixed_drift(model->drift));
}

wtime_sync_clock *wtime_sync_clock_create(const wtime_sync_model *model)
{
    wtime_sync_clock *clock = calloc(1, sizeof *clock);

    if (clock)
        store_line(line_of(clock, 0), model);
    return clock;
}

void wtime_sync_clock_destroy(wtime_sync_clock *clock)
{
    free(clock);
}

void wtime_sync_clock_set(wtime_sync_clock *clock, const wtime_sync_model *model)
{
    /* It is odd already in the child of a fork that came during another thread's call. */
    const unsigned turn = atomic_fetch_or(&clock->turn, 1) & ~1U;

    store_line(line_of(clock, turn + 2), model);
    for (int i = 0; i < SETTLING_READS; i++)
        wtime_sync_clock_now(clock);
    atomic_store(&clock->turn, turn + 2);
}

__attribute__((noinline)) static int64_t read_slowly(wtime_sync_clock *clock, int64_t local_ns)
{
    for (;;) {
        const unsigned turn = atomic_load(&clock->turn);
        const int64_t ns = on_line(line_of(clock, turn), local_ns);

        atomic_thread_fence(memory_order_acquire); /* pairs with the stores of store_line() */
        if (atomic_load(&clock->turn) != turn)
            continue;
        if (turn % 2 == 0)
            return max_ns(ns, atomic_load(&clock->floor_ns));

        /* It counts only if it was in the floor before the new line came into use. */
        const int64_t floor_ns = raise_to(&clock->floor_ns, ns);

        if (atomic_load(&clock->turn) == turn)
            return floor_ns;
    }
}

wtime_instant wtime_sync_clock_now(wtime_sync_clock *clock)
{
    const int64_t local_ns = wtime_now().ns;
    const unsigned turn = atomic_load_explicit(&clock->turn, memory_order_acquire);
    const int64_t ns = on_line(line_of(clock, turn), local_ns);

    atomic_thread_fence(memory_order_acquire); /* pairs with the stores of store_line() */
    if (__builtin_expect(atomic_load_explicit(&clock->turn, memory_order_relaxed) != (turn & ~1U) ||
                             ns < atomic_load_explicit(&clock->floor_ns, memory_order_relaxed),
                         0))
        return (wtime_instant){read_slowly(clock, local_ns)};
    return (wtime_instant){ns};
}
