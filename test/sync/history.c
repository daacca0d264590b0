#include "private_config.h"

#include <stdlib.h>

#include "expect.h"
#include "random.h"
#include "sync/history.h"

#define SECOND INT64_C(1000000000)

enum { ERROR_NS = 100, LEASE_NS = 1000 };

/* A clock that is 50 ppm off, and 1 ppm more or less in turn, for 100 s each. */
static int64_t true_offset_ns(int64_t local_ns)
{
    return 1000 * SECOND + local_ns / 20000 +
           llabs(local_ns % (200 * SECOND) - 100 * SECOND) / 1000000;
}

static wtime_sync_model measured_at(int64_t local_ns, uint64_t *seed)
{
    return (wtime_sync_model){.epoch = {local_ns},
                              .offset = {true_offset_ns(local_ns) + random_between(seed, -50, 50)},
                              .drift = 50e-6,
                              .error = {ERROR_NS},
                              .error_growth = 2e-6};
}

/* Returns the worst error, after `models` at four a second. */
static int64_t check_run(int models)
{
    const int64_t first_ns = 10 * SECOND, last_ns = first_ns + models * (SECOND / 4);
    uint64_t seed = 1;
    wtime_sync_model model = measured_at(first_ns, &seed);
    struct sync_history *history = wtimep_history_create(&model);
    int64_t before_ns = 0, worst_ns = 0;
    int wrong = 0;

    for (int i = 1; i <= models; i++) {
        model = measured_at(first_ns + i * (SECOND / 4), &seed);
        wtimep_history_add(history, &model);
    }
    for (int64_t ns = first_ns - SECOND / 10; ns < last_ns + SECOND / 10;
         ns += random_between(&seed, 0, 1) ? 1 : SECOND / 20 - ns % (SECOND / 20) - 1) {
        wtime_span bound;
        const int64_t global_ns = wtimep_history_map(history, (wtime_instant){ns}, &bound).ns;
        const int64_t error_ns = llabs(global_ns - ns - true_offset_ns(ns));

        wrong += global_ns < before_ns || error_ns > bound.ns - LEASE_NS || bound.ns > 20000;
        worst_ns = error_ns > worst_ns ? error_ns : worst_ns;
        before_ns = global_ns;
    }
    EXPECT(wrong == 0);
    wtimep_history_destroy(history);
    return worst_ns;
}

/* The last model alone would be 100,000 ns off. */
static void old_stamps_are_mapped_in_order_by_the_models_of_their_time(void)
{
    EXPECT(check_run(1000) < 200);
}

static void full_history_drops_what_matters_least(void)
{
    EXPECT(check_run(40000) < 1000);
}

static void clock_that_jumped_leaves_stamps_in_order_and_within_the_bound(void)
{
    const wtime_sync_model before = {.epoch = {SECOND}};
    const wtime_sync_model after = {.epoch = {2 * SECOND}, .offset = {-5 * SECOND}};
    struct sync_history *history = wtimep_history_create(&before);
    wtime_span bound;

    wtimep_history_add(history, &after);
    wtimep_history_add(history, &before);

    const wtime_instant early = wtimep_history_map(history, before.epoch, &bound);
    const wtime_instant late = wtimep_history_map(history, after.epoch, &bound);

    EXPECT(early.ns == SECOND && late.ns > early.ns && late.ns - bound.ns <= -3 * SECOND);
    wtimep_history_destroy(history);
}

int main(void)
{
    RUN(old_stamps_are_mapped_in_order_by_the_models_of_their_time);
    RUN(full_history_drops_what_matters_least);
    RUN(clock_that_jumped_leaves_stamps_in_order_and_within_the_bound);
    return expect_finish();
}
