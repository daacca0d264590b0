/* The switch between models, on an injected local clock whose every read can be interrupted. */
#include "private_config.h"

#include <pthread.h>
#include <stdatomic.h>
#include <wtime.h>

#include "expect.h"

static wtime_instant injected_now(void);

#define wtime_now injected_now
#include "sync/mapped.c"

enum { SWITCHES = 100000, THREADS = 3, TICK_NS = 1000 };

static const wtime_sync_model AHEAD = {.offset = {1000000000}}, BEHIND = {.offset = {0}};
static _Alignas(8) _Atomic int64_t local_ns, latest_ns;
static atomic_int steps_back, is_over;
static wtime_sync_clock *shared_clock;
static void (*interruption)(void);
static int reads_until_interruption;

static wtime_instant injected_now(void)
{
    const wtime_instant now = {atomic_fetch_add(&local_ns, TICK_NS)};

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
    for (int at = 0; at < SETTLING_READS; at++)
        interrupt(set_back, read_much_later, at);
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
    shared_clock->turn++;
    for (int i = 0; i < 3; i++) {
        read_much_later();
        wtime_sync_clock_set(shared_clock, i % 2 ? &AHEAD : &BEHIND);
        read_in_order();
        EXPECT(shared_clock->turn % 2 == 0);
    }
    EXPECT(steps_back == 0);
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

        wtime_sync_clock_set(
            shared_clock,
            &(wtime_sync_model){.epoch = {epoch_ns}, .offset = {offset_ns}, .drift = drift});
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
    RUN(reader_held_up_across_a_switch_stays_in_order);
    RUN(switch_after_one_that_never_ended_stays_in_order);
    RUN(threads_never_see_time_go_back);
    return expect_finish();
}
