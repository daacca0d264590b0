/* The switch between models, on an injected local clock whose every read can be interrupted. */
#include "private_config.h"

#include <pthread.h>
#include <stdatomic.h>
#include <wtime.h>

#include "expect.h"
#include "random.h"

static wtime_instant injected_now(void);

#define wtime_now injected_now
#include "sync/course.c"
#include "sync/mapped.c"
#include "sync/model.c"

enum { SWITCHES = 100000, THREADS = 3 };

static const wtime_sync_model AHEAD = {.offset = {1000000000}}, BEHIND = {.offset = {0}};
static _Alignas(8) _Atomic int64_t local_ns, latest_ns;
static atomic_int steps_back, is_over;
static wtime_sync_clock *shared_clock;
static void (*interruption)(void);
static int64_t tick_ns = 1000;
static int reads_until_interruption;

static wtime_instant injected_now(void)
{
    const wtime_instant now = {atomic_fetch_add(&local_ns, tick_ns)};

    if (interruption && reads_until_interruption-- == 0)
        interruption();
    return now;
}

static void read_in_order(void)
{
    const int64_t seen_ns = latest_ns, ns = wtime_sync_clock_now(shared_clock).ns;

    steps_back += ns < seen_ns;
    raise_to(&latest_ns, ns);
}

static void read_much_later(void)
{
    local_ns += 5000000;
    read_in_order();
}

static void set_back(void)
{
    wtime_sync_clock_set(shared_clock, &BEHIND);
}

static void interrupt(void (*victim)(void), void (*intruder)(void), int at)
{
    shared_clock = wtime_sync_clock_create(&AHEAD);
    latest_ns = 0;
    steps_back = 0;
    read_in_order();
    interruption = intruder;
    reads_until_interruption = at;
    victim();
    EXPECT(reads_until_interruption < 0);
    interruption = NULL;
    read_in_order();
    EXPECT(steps_back == 0);
    wtime_sync_clock_destroy(shared_clock);
}

static void writer_held_up_neither_blocks_a_reader_nor_turns_time_back(void)
{
    for (int at = 0; at <= SETTLING_READS; at++)
        interrupt(set_back, read_much_later, at);
}

/* The correction is 200 us, and the writer is held up for longer than the whole slew. */
static void slew_without_a_step(void)
{
    const wtime_sync_model model = {.offset = {AHEAD.offset.ns + 200000}};

    wtime_sync_clock_slew(shared_clock, &model, (wtime_span){4000000});

    const int64_t now_ns = local_ns;

    EXPECT(llabs(wtime_sync_clock_now(shared_clock).ns - now_ns - AHEAD.offset.ns) < 2000);
}

static void writer_held_up_makes_no_step(void)
{
    for (int at = 0; at <= SETTLING_READS; at++)
        interrupt(slew_without_a_step, read_much_later, at);
}

static void reader_held_up_across_a_switch_stays_in_order(void)
{
    interrupt(read_in_order, set_back, 0);
}

/* What the child of a fork sees if another thread had just begun to set the model. */
static void switch_after_one_that_never_ended_stays_in_order(void)
{
    shared_clock = wtime_sync_clock_create(&AHEAD);
    latest_ns = 0;
    steps_back = 0;
    shared_clock->sequence++;
    for (int i = 0; i < 3; i++) {
        read_much_later();
        wtime_sync_clock_set(shared_clock, i % 2 ? &AHEAD : &BEHIND);
        read_in_order();
        EXPECT(shared_clock->sequence % 2 == 0);
    }
    EXPECT(steps_back == 0);
    wtime_sync_clock_destroy(shared_clock);
}

/* Corrections of either sign, some of which come while the last one is still under way. */
static void slewing_clock_neither_steps_nor_stands_and_its_bound_covers_it(void)
{
    wtime_sync_model model = {.error = {50}};
    uint64_t seed = 1;

    shared_clock = wtime_sync_clock_create(&model);
    for (int i = 0; i < 300; i++) {
        int64_t then_ns = local_ns, shown_ns = wtime_sync_clock_now(shared_clock).ns;

        model.offset.ns = random_between(&seed, -30000, 30000);
        tick_ns = 0;

        const wtime_instant end = wtime_sync_clock_slew(shared_clock, &model, (wtime_span){50000});

        tick_ns = 1000;
        EXPECT(end.ns - then_ns < 300000);
        for (int64_t reads = random_between(&seed, 1, 200); reads > 0; reads--) {
            const int64_t now_ns = local_ns, ns = wtime_sync_clock_now(shared_clock).ns;
            const int64_t off_ns = llabs(ns - now_ns - model.offset.ns);

            EXPECT(llabs(ns - shown_ns - (now_ns - then_ns)) <= (now_ns - then_ns) / 4 + 3);
            EXPECT(now_ns < end.ns || off_ns == 0);
            EXPECT(wtimep_sync_clock_bound(shared_clock).ns >= off_ns + model.error.ns);
            then_ns = now_ns;
            shown_ns = ns;
        }
    }
    wtime_sync_clock_destroy(shared_clock);
}

static void *keep_reading(void *unused)
{
    while (!is_over)
        read_in_order();
    return unused;
}

static void threads_never_see_time_go_back(void)
{
    pthread_t threads[THREADS];

    shared_clock = wtime_sync_clock_create(&BEHIND);
    latest_ns = 0;
    steps_back = 0;
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, keep_reading, NULL) == 0);
    for (int i = 0; i < SWITCHES; i++) {
        /* Lines that are close now and far apart at their epochs, so that a torn one is far off. */
        const double drift = i % 3 ? -0.25 : 0.25;
        const int64_t epoch_ns = local_ns + i % 5 * INT64_C(4000000000000);
        const int64_t offset_ns = (int64_t)((double)(epoch_ns - local_ns) * drift) + i % 2 * 20000L;

        const wtime_sync_model model = {.epoch = {epoch_ns}, .offset = {offset_ns}, .drift = drift};

        wtime_sync_clock_slew(shared_clock, &model, wtime_span_from_ns(i % 4 * 5000L));
        read_in_order();
        EXPECT(latest_ns - INT64_C(500000000000) < local_ns);
    }
    is_over = 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(steps_back == 0);
    wtime_sync_clock_destroy(shared_clock);
}

int main(void)
{
    RUN(writer_held_up_neither_blocks_a_reader_nor_turns_time_back);
    RUN(writer_held_up_makes_no_step);
    RUN(reader_held_up_across_a_switch_stays_in_order);
    RUN(switch_after_one_that_never_ended_stays_in_order);
    RUN(slewing_clock_neither_steps_nor_stands_and_its_bound_covers_it);
    RUN(threads_never_see_time_go_back);
    return expect_finish();
}
