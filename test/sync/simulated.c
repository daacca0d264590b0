#include "private_config.h"

#include <math.h>
#include <string.h>

#include "expect.h"
#include "network.h"
#include "random.h"

static const wtime_span NO_TIME = {0}, BRIEF = {5000000}, USUAL = {250000000};

static int failures(const struct network *network)
{
    int count = 0;

    for (int rank = 0; rank < network->size; rank++)
        count += network->nodes[rank].result != WTIME_SYNC_OK;
    return count;
}

static void sync_within_bounds(struct network *network, wtime_span budget)
{
    static const double ages_ns[] = {0, 1e6, 1e9, 10e9, 3600e9, -1e6, -10e9};

    EXPECT(network_sync(network, budget));
    EXPECT(failures(network) == 0);
    for (size_t i = 0; i < sizeof ages_ns / sizeof *ages_ns; i++)
        EXPECT(network_errors(network, ages_ns[i]).past_bound == 0);
}

static void bound_holds_at_any_rank_count(void)
{
    static const int sizes[] = {1, 2, 3, 4, 5, 7, 12, 33, 100, 1000, 4097, 16384};

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct network network = network_create(sizes[i], ETHERNET, i);

        sync_within_bounds(&network, sizes[i] <= 12 ? USUAL : BRIEF);
        network_destroy(&network);
    }
}

static double pick(uint64_t *seed, double a, double b, double c)
{
    return (const double[]){a, b, c}[random_between(seed, 0, 2)];
}

/* Two swings of 0.45 ppm either way are nearly all of the 2 ppm that the bound assumes. */
static void bound_holds_on_any_network_and_through_resyncs(void)
{
    for (uint64_t run = 0, seed = 1; run < 300; run++) {
        struct conditions c = {.outlier_ns = 4e6, .wander = 0.45e-6};

        c.latency_ns = pick(&seed, 1e3, 20e3, 2e6);
        c.jitter_ns = c.latency_ns * pick(&seed, 0, 0.1, 5);
        c.asymmetry = pick(&seed, 0, 1, 50);
        c.outliers = pick(&seed, 0, 0.02, 0.8);
        c.drift = pick(&seed, 0, 100e-6, 0.02);
        c.step_ns = (int64_t)pick(&seed, 1, 100, 10000);

        struct network network = network_create((int)random_between(&seed, 2, 9), c, run);

        for (int again = 0; again < 4; again++) {
            sync_within_bounds(&network, wtime_span_from_ms(pick(&seed, 0, 0.3, 3)));
            network.now_ns += pick(&seed, 0, 1e9, 100e9);
        }
        network_destroy(&network);
    }
}

static void bound_is_not_idle_when_delay_is_all_one_way(void)
{
    const struct conditions lopsided = {.latency_ns = 100, .asymmetry = 5000, .step_ns = 1};
    struct network network = network_create(2, lopsided, 4);
    double tightest = 0;

    for (uint64_t seed = 0; seed < 40; seed++) {
        network.seed = 4 * seed;
        memset(&network.nodes[1].model, 0, sizeof network.nodes[1].model);
        sync_within_bounds(&network, USUAL);

        const struct errors errors = network_errors(&network, 0);

        tightest = fmax(tightest, errors.worst_ns / errors.worst_bound_ns);
    }
    EXPECT(tightest > 0.75);
    network_destroy(&network);
}

static long rounds_for(int size)
{
    struct network network = network_create(size, ETHERNET, 5);

    EXPECT(network_sync(&network, NO_TIME));
    network_destroy(&network);
    return network.rounds;
}

static void rounds_grow_as_log_p(void)
{
    const long first_doubling = rounds_for(2);

    EXPECT(rounds_for(16) <= 4 * first_doubling);
    EXPECT(rounds_for(1000) <= 10 * first_doubling);
    EXPECT(rounds_for(16384) <= 14 * first_doubling);
}

static void sync_fills_its_budget_and_keeps_to_it(void)
{
    for (int size = 2; size < 200; size *= 3) {
        for (int ms = 20; ms < 100; ms *= 3) {
            struct network network = network_create(size, ETHERNET, 6);

            EXPECT(network_sync(&network, wtime_span_from_ms(ms)));
            EXPECT(network.now_ns <= ms * 1e6 && network.now_ns > ms * 0.6e6);
            network_destroy(&network);
        }
    }
}

static void outliers_do_not_drag_the_drift(void)
{
    struct conditions stormy = ETHERNET;

    stormy.asymmetry = stormy.wander = 0;
    stormy.outliers = 0.02;
    stormy.outlier_ns = 3e6;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct network network = network_create(2, stormy, seed);

        sync_within_bounds(&network, USUAL);
        EXPECT(network_errors(&network, 0).worst_ns < 100);
        EXPECT(network_errors(&network, 10e9).worst_ns < 5000); /* uncorrected: some 300,000 */
        network_destroy(&network);
    }
}

static void drift_is_corrected_on_a_slow_link_and_not_guessed_from_a_glimpse(void)
{
    struct conditions slow = ETHERNET;

    slow.latency_ns = 200000;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct network network = network_create(2, slow, seed);

        sync_within_bounds(&network, NO_TIME);
        EXPECT(network.nodes[1].model.drift == 0);
        sync_within_bounds(&network, USUAL);
        EXPECT(network_errors(&network, 10e9).worst_ns < 30000);
        network_destroy(&network);
    }
}

static void resync_refines_drift_over_the_long_baseline(void)
{
    struct conditions steady = ETHERNET;

    steady.wander = 0;

    struct network network = network_create(6, steady, 7);

    sync_within_bounds(&network, BRIEF);

    const struct errors before = network_errors(&network, 100e9);

    for (int i = 0; i < 30; i++) {
        network.now_ns += 1e9;
        sync_within_bounds(&network, BRIEF);
    }

    const struct errors after = network_errors(&network, 100e9);

    EXPECT(after.worst_ns < 5000 && after.worst_ns < before.worst_ns / 100);
    EXPECT(after.worst_bound_ns < before.worst_bound_ns / 100);
    network_destroy(&network);
}

static void short_resync_never_makes_the_drift_worse(void)
{
    struct conditions steady = ETHERNET;
    double before_ns = 0, after_ns = 0;

    steady.wander = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct network network = network_create(2, steady, seed);

        sync_within_bounds(&network, USUAL);

        const struct errors before = network_errors(&network, 10e9);

        sync_within_bounds(&network, wtime_span_from_ms(20));

        const struct errors after = network_errors(&network, 10e9);

        /* The bound of a 20 ms sync by itself is twelve times as wide. */
        EXPECT(after.worst_bound_ns < 1.01 * before.worst_bound_ns);
        before_ns += before.worst_ns;
        after_ns += after.worst_ns;
        network_destroy(&network);
    }
    EXPECT(after_ns < 1.1 * before_ns);
}

static void resync_on_a_jammed_network_loses_nothing(void)
{
    struct network network = network_create(4, ETHERNET, 8);

    sync_within_bounds(&network, USUAL);
    network.conditions.jitter_ns = 5e6;
    sync_within_bounds(&network, BRIEF);
    EXPECT(network_errors(&network, 0).worst_ns < 2000);
    network_destroy(&network);
}

static void clock_that_jumps_fails_the_sync_and_not_the_next(void)
{
    struct network network = network_create(2, ETHERNET, 9);

    sync_within_bounds(&network, USUAL);
    network.nodes[1].fault = CLOCK_JUMPS;
    network.nodes[1].fault_at = network.nodes[1].sent / 2;
    EXPECT(network_sync(&network, USUAL));
    EXPECT(network.nodes[1].result == WTIME_SYNC_ERR_CLOCK);
    EXPECT(network.nodes[0].result == WTIME_SYNC_ERR_PEER);
    network.nodes[1].fault = NO_FAULT;
    sync_within_bounds(&network, USUAL);
    EXPECT(network_errors(&network, 1e9).worst_ns < 2000);
    network_destroy(&network);
}

enum { RANKS = 7 };

/* Only a fault while the models are handed down can spare some ranks. */
static long messages_before_models(int rank)
{
    static const int links[RANKS] = {3, 1, 2, 1, 3, 1, 1};

    return 8L * links[rank];
}

/* Returns whether the rank got as far as the fault. */
static bool fails_cleanly(enum fault fault, int victim, long at)
{
    struct network network = network_create(RANKS, ETHERNET, 10);
    struct node before[RANKS];

    EXPECT(network_sync(&network, NO_TIME));
    memcpy(before, network.nodes, sizeof before);
    network.now_ns += 1e9;
    network.nodes[victim].fault = fault;
    network.nodes[victim].fault_at = at;
    EXPECT(network_sync(&network, NO_TIME));

    const int failed = failures(&network);

    EXPECT(failed == RANKS || at >= messages_before_models(victim));
    EXPECT((failed > 0) == network.nodes[victim].was_struck);
    if (failed && fault != MESSAGE_DAMAGED)
        EXPECT(network.nodes[victim].result == WTIME_SYNC_ERR_TRANSPORT);
    for (int rank = 1; rank < RANKS; rank++)
        EXPECT((network.nodes[rank].result != WTIME_SYNC_OK) ==
               (network.nodes[rank].model.epoch.ns == before[rank].model.epoch.ns));
    EXPECT(network_errors(&network, 0).past_bound == 0);
    network_destroy(&network);
    return failed > 0;
}

static void fault_at_any_message_hangs_nobody_and_keeps_the_models(void)
{
    for (enum fault fault = SEND_FAILS; fault <= MESSAGE_DAMAGED; fault++)
        for (int victim = 0; victim < RANKS; victim++)
            for (long at = 0; fails_cleanly(fault, victim, at); at++)
                continue;
}

static void damaged_message_leaves_the_transport_fit_for_the_next_sync(void)
{
    struct network network = network_create(RANKS, ETHERNET, 11);

    for (long at = 0; at < 30; at++) {
        network.nodes[4].fault = MESSAGE_DAMAGED;
        network.nodes[4].fault_at = at;
        EXPECT(network_sync(&network, BRIEF) && failures(&network) == RANKS);
        network.nodes[4].fault = NO_FAULT;
        sync_within_bounds(&network, BRIEF);
    }
    network_destroy(&network);
}

int main(void)
{
    RUN(bound_holds_at_any_rank_count);
    RUN(bound_holds_on_any_network_and_through_resyncs);
    RUN(bound_is_not_idle_when_delay_is_all_one_way);
    RUN(rounds_grow_as_log_p);
    RUN(sync_fills_its_budget_and_keeps_to_it);
    RUN(outliers_do_not_drag_the_drift);
    RUN(drift_is_corrected_on_a_slow_link_and_not_guessed_from_a_glimpse);
    RUN(resync_refines_drift_over_the_long_baseline);
    RUN(short_resync_never_makes_the_drift_worse);
    RUN(resync_on_a_jammed_network_loses_nothing);
    RUN(clock_that_jumps_fails_the_sync_and_not_the_next);
    RUN(fault_at_any_message_hangs_nobody_and_keeps_the_models);
    RUN(damaged_message_leaves_the_transport_fit_for_the_next_sync);
    return expect_finish();
}
