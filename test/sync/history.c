#include "private_config.h"

#include <stdlib.h>
#include <string.h>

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

static struct mapped_time look_up(struct sync_history *history, int64_t local_ns)
{
    size_t size;
    const void *block = wtimep_history_hold(history, &size);
    const struct mapped_time mapped = wtimep_history_lookup(block, size, local_ns);

    wtimep_history_release(history);
    return mapped;
}

static bool is_valid(struct sync_history *history)
{
    size_t size;
    const void *block = wtimep_history_hold(history, &size);
    const bool result = wtimep_history_is_valid(block, size);

    wtimep_history_release(history);
    return result;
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
        const struct mapped_time mapped = look_up(history, ns);
        const int64_t error_ns = llabs(mapped.global_ns - ns - true_offset_ns(ns));

        wrong += mapped.global_ns < before_ns;
        wrong += error_ns > mapped.bound_ns - LEASE_NS || mapped.bound_ns > 20000;
        wrong += error_ns > mapped.error_ns || mapped.error_ns > 2000;
        worst_ns = error_ns > worst_ns ? error_ns : worst_ns;
        before_ns = mapped.global_ns;
    }
    EXPECT(wrong == 0 && is_valid(history));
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

    wtimep_history_add(history, &after);
    wtimep_history_add(history, &before);

    const struct mapped_time early = look_up(history, before.epoch.ns);
    const struct mapped_time late = look_up(history, after.epoch.ns);

    EXPECT(early.global_ns == SECOND && late.global_ns > early.global_ns);
    EXPECT(late.global_ns - late.bound_ns <= -3 * SECOND && is_valid(history));
    wtimep_history_destroy(history);
}

/* The bounds are those of TCP, where the first sync knows the drift to 40 ppm. */
static void estimated_error_is_wide_only_around_a_quiet_stretch(void)
{
    wtime_sync_model model = {.epoch = {SECOND}, .error = {6000}, .error_growth = 40e-6};
    struct sync_history *history = wtimep_history_create(&model);
    size_t size;

    model.error_growth = 3e-6;
    for (model.epoch.ns = 11 * SECOND; model.epoch.ns < 15 * SECOND; model.epoch.ns += SECOND / 4)
        wtimep_history_add(history, &model);

    const int64_t quiet_ns = look_up(history, 6 * SECOND).error_ns;
    const void *block = wtimep_history_hold(history, &size);

    EXPECT(quiet_ns > 2500 && quiet_ns < 5000);
    EXPECT(look_up(history, 11 * SECOND - 1000).error_ns < 1000);
    EXPECT(look_up(history, 12 * SECOND + SECOND / 8).error_ns < 1000);
    EXPECT(wtimep_history_worst_bound_ns(block, size, 15 * SECOND) / 1000 == 407);
    wtimep_history_destroy(history);
}

static void rank_zeros_own_clock_has_no_error(void)
{
    struct sync_history *history = wtimep_history_create(&(wtime_sync_model){.drift = 0});
    const struct mapped_time mapped = look_up(history, 1000000 * SECOND);

    EXPECT(mapped.global_ns == 1000000 * SECOND && mapped.error_ns == 0 && is_valid(history));
    wtimep_history_destroy(history);
}

/* A signal handler may take long to save the block, while another thread goes on resyncing. */
static void held_block_does_not_change(void)
{
    static struct point copy[100];
    uint64_t seed = 2;
    wtime_sync_model model = measured_at(0, &seed);
    struct sync_history *history = wtimep_history_create(&model);
    const void *block = NULL;
    size_t size = 0;

    for (int i = 1; i < 20000; i++) {
        if (i == 100)
            memcpy(copy, block = wtimep_history_hold(history, &size), sizeof copy);
        model = measured_at(i * SECOND, &seed);
        wtimep_history_add(history, &model);
    }
    EXPECT(size == sizeof copy && memcmp((const void *)copy, block, size) == 0);
    wtimep_history_release(history);
    model = measured_at(20000 * SECOND, &seed);
    wtimep_history_add(history, &model);
    EXPECT(look_up(history, model.epoch.ns).global_ns == model.epoch.ns + model.offset.ns);
    wtimep_history_destroy(history);
}

/* The sanitizers' run finds any undefined behaviour here. */
static void damaged_block_is_refused_or_maps_within_range(void)
{
    const int64_t limit_ns = INT64_C(1) << 61;
    const int64_t stamps[] = {-limit_ns, 0, SECOND, 2 * SECOND - 1, 2 * SECOND, limit_ns};
    const struct point good[2] = {{SECOND, 5, 1e-5, 900, 2e-6F, 200, 0},
                                  {2 * SECOND, 9, 1e-5, 900, 2e-6F, 200, 0}};
    uint64_t seed = 3;
    int accepted = 0, wrong = 0;

    EXPECT(!wtimep_history_is_valid(good, 0) && !wtimep_history_is_valid(good, sizeof good - 8));
    for (int i = 0; i < 100000; i++) {
        struct point points[2] = {good[0], good[1]};

        for (int hits = 0; hits < 4; hits++)
            ((unsigned char *)points)[random_next(&seed) % sizeof points] =
                (unsigned char)random_next(&seed);
        if (!wtimep_history_is_valid(points, sizeof points))
            continue;
        accepted++;
        for (size_t at = 0; at < sizeof stamps / sizeof *stamps; at++) {
            const struct mapped_time mapped =
                wtimep_history_lookup(points, sizeof points, stamps[at]);

            wrong += llabs(mapped.global_ns) > 3 * limit_ns;
            wrong += mapped.bound_ns < 0 || mapped.error_ns < 0;
        }
    }
    EXPECT(wrong == 0 && accepted > 1000 && accepted < 90000);
}

int main(void)
{
    RUN(old_stamps_are_mapped_in_order_by_the_models_of_their_time);
    RUN(full_history_drops_what_matters_least);
    RUN(clock_that_jumped_leaves_stamps_in_order_and_within_the_bound);
    RUN(estimated_error_is_wide_only_around_a_quiet_stretch);
    RUN(rank_zeros_own_clock_has_no_error);
    RUN(held_block_does_not_change);
    RUN(damaged_block_is_refused_or_maps_within_range);
    return expect_finish();
}
