/* Automatic resyncs on the simulated network, under programs of any pace. */
#include "private_config.h"

#include <math.h>

#include "expect.h"
#include "network.h"
#include "random.h"

static const wtime_span AUTOMATIC = {0};

struct pace {
    double work_ns, skew_ns;
    bool is_loose; /* its collective calls do not synchronize */
};

static const struct pace STEADY = {20e6, 5000, false};

static struct network kept(int size, uint64_t seed, wtime_span interval)
{
    struct network network = network_create(size, with_temperature(FABRIC), seed);

    EXPECT(network_sync(&network, wtime_span_from_ms(5)));
    network_keep(&network, interval);
    return network;
}

/* Returns the worst error in the second half. The bound has to hold throughout. */
static double run(struct network *network, struct pace pace, double seconds)
{
    const double end_ns = network->now_ns + seconds * 1e9;
    double worst_ns = 0;
    int faults = 0;

    while (network->now_ns < end_ns) {
        network->now_ns += pace.work_ns;

        const struct errors errors = network_errors(network, 0);

        if (network->now_ns > end_ns - seconds * 0.5e9)
            worst_ns = fmax(worst_ns, errors.worst_ns);
        faults += errors.past_bound + !network_collective(network, pace.skew_ns, !pace.is_loose);
    }
    EXPECT(faults == 0);
    return worst_ns;
}

static struct resync_totals totals(const struct network *network, int rank)
{
    return wtimep_resync_totals(network->nodes[rank].keeper);
}

static void finish(struct network *network)
{
    EXPECT(network_share(network) < 0.001);
    network_destroy(network);
}

/* One sync alone would be off by 100,000 ns and more. */
static void error_and_bound_do_not_grow_with_the_run(void)
{
    for (int size = 2; size < 20; size += 5) {
        struct network network = kept(size, 1, AUTOMATIC);

        EXPECT(run(&network, STEADY, 200) < 600);
        EXPECT(network_errors(&network, 0).worst_bound_ns < 10000);
        finish(&network);
    }
}

/* Nearly every due time then falls between the first rank's exit from a call and the last's. */
static void calls_back_to_back_miss_no_round(void)
{
    struct network network = kept(5, 2, AUTOMATIC);

    run(&network, STEADY, 5);
    for (int round = 0; round < 50; round++) {
        const int64_t met = totals(&network, 0).met;

        while (network_idle_ns(&network) > 100000)
            network.now_ns += network_idle_ns(&network) - 50000;
        for (int i = 0; i < 4000 && totals(&network, 0).met == met; i++)
            EXPECT(network_collective(&network, 5000, true));
        EXPECT(totals(&network, 0).met == met + 1);
    }
    EXPECT(totals(&network, 0).missed == 0);
    finish(&network);
}

static void any_change_of_pace_is_followed(void)
{
    struct network network = kept(4, 3, AUTOMATIC);

    run(&network, (struct pace){10000, 1000, false}, 1);
    EXPECT(run(&network, (struct pace){3e9, 1e6, false}, 100) < 4000);
    EXPECT(run(&network, (struct pace){50e6, 3e6, false}, 200) < 8000);
    run(&network, (struct pace){60e9, 5000, false}, 200);
    EXPECT(run(&network, STEADY, 20) < 600);
    EXPECT(run(&network, (struct pace){20e6, 5000, true}, 60) < 600);
    finish(&network);
}

static void ranks_that_never_meet_keep_to_their_share_and_recover(void)
{
    for (int absent = 0; absent < 4; absent++) {
        struct network network = kept(4, 4, AUTOMATIC);

        run(&network, STEADY, 5);
        network.nodes[absent].is_absent = true;
        run(&network, STEADY, 200);
        EXPECT(totals(&network, absent ? absent & (absent - 1) : 1).missed > 0);
        network.nodes[absent].is_absent = false;
        EXPECT(run(&network, STEADY, 300) < 600);
        finish(&network);
    }
}

/* The ranks leave each MPI_Reduce too far apart to meet, and must still use the barrier. */
static void loose_calls_do_not_use_up_a_slow_programs_barrier(void)
{
    struct network network = kept(2, 9, AUTOMATIC);

    for (int step = 0; step < 20; step++) {
        const int64_t epoch_ns = network.nodes[1].model.epoch.ns;

        network.now_ns += 30e9;
        for (int call = 0; call < 4; call++) {
            network.nodes[0].is_absent = call < 2;
            network.nodes[1].is_absent = call >= 2;
            EXPECT(network_collective(&network, 0, false));
        }
        network.nodes[1].is_absent = false;
        EXPECT(network_collective(&network, 5000, true));
        EXPECT(network.nodes[1].model.epoch.ns > epoch_ns);
    }
    network_destroy(&network);
}

/* Rank 2 stands between ranks 0 and 3, and comes to the next call with its round still open. */
static void one_miss_in_a_slow_program_does_not_spread(void)
{
    struct network network = kept(4, 10, AUTOMATIC);

    for (int step = 0; step < 10; step++) {
        const int64_t epoch_ns = network.nodes[2].model.epoch.ns;

        network.now_ns += 10e9;
        network.nodes[3].is_absent = step == 3;
        EXPECT(network_collective(&network, 5000, true));
        EXPECT(network.nodes[2].model.epoch.ns > epoch_ns);
    }
    network_destroy(&network);
}

/* Messages outlive their rounds, and turn up in later ones. */
static void late_messages_are_harmless(void)
{
    struct network network = kept(6, 5, AUTOMATIC);

    network.conditions.outliers = 0.02;
    network.conditions.outlier_ns = 300e6;
    run(&network, (struct pace){5e6, 300000, false}, 200);
    EXPECT(totals(&network, 1).missed > 0 && totals(&network, 1).met > 0);
    network_destroy(&network);
}

static void first_sync_on_a_busy_machine_heals(void)
{
    struct conditions busy = with_temperature(FABRIC);

    busy.jitter_ns = 2e6;

    struct network network = network_create(3, busy, 6);

    EXPECT(network_sync(&network, wtime_span_from_ms(20)));
    EXPECT(network_errors(&network, 1e9).worst_ns > 20000);
    network_keep(&network, AUTOMATIC);
    network.conditions = with_temperature(FABRIC);
    EXPECT(run(&network, STEADY, 20) < 600);
    EXPECT(network_errors(&network, 0).worst_bound_ns < 10000);
    finish(&network);
}

/* A whole round takes longer there than the first intervals would let a rank wait. */
static void deep_tree_on_a_slow_network_meets_from_the_start(void)
{
    struct network network = network_create(32, with_temperature(ETHERNET), 8);

    EXPECT(network_sync(&network, wtime_span_from_ms(20)));
    network_keep(&network, AUTOMATIC);
    run(&network, STEADY, 10);
    for (int rank = 0; rank < network.size; rank++)
        EXPECT(totals(&network, rank).missed == 0 && totals(&network, rank).met > 2);
    network_destroy(&network);
}

static void interval_that_was_asked_for_is_kept(void)
{
    for (int ms = 50; ms <= 5000; ms *= 10) {
        struct network network = kept(3, 7, wtime_span_from_ms(ms));

        run(&network, (struct pace){ms * 1e5, 5000, false}, ms * 0.04);
        EXPECT(totals(&network, 2).met >= 39 && totals(&network, 2).met <= 41);
        network_destroy(&network);
    }
}

/* As over TCP, each burst finds another asymmetry. Were that taken for changes of drift, the error
 * would exceed that of the worst burst. */
static void changing_asymmetry_is_not_amplified(void)
{
    const double most = 0.16;

    for (uint64_t seed = 1; seed <= 4; seed++) {
        struct network network = network_create(2, ETHERNET, seed);
        uint64_t noise = seed;
        double worst_ns = 0;

        EXPECT(network_sync(&network, wtime_span_from_ms(250)));
        network_keep(&network, AUTOMATIC);
        for (int i = 0; i < 600; i++) {
            network.conditions.asymmetry = most * (double)random_between(&noise, -100, 100) / 100;
            worst_ns = fmax(worst_ns, run(&network, STEADY, 0.5));
        }
        EXPECT(worst_ns < most * ETHERNET.latency_ns / 2);
        finish(&network);
    }
}

/* The point-to-point programs run for 3,000 steps of 20 ms, in which the last rank is late. */
enum { STEPS = 3000, WORK_NS = 20000000 };
static double late_ns;

static void compute(int rank, int size)
{
    program_computes(WORK_NS + (rank == size - 1 ? late_ns : 0));
}

static void receive(int peer)
{
    program_receives(peer);
    program_gives_chance();
}

static void sendrecv_in_a_ring(int rank, int size)
{
    for (int step = 0; step < STEPS; step++) {
        compute(rank, size);
        program_sends((rank + 1) % size);
        receive((rank + size - 1) % size);
    }
}

/* The early ranks spend both of their attempts on the sends, before the late rank has come. */
static void send_twice_and_receive_twice(int rank, int size)
{
    const int neighbours[] = {(rank + 1) % size, (rank + size - 1) % size};

    for (int step = 0; step < STEPS; step++) {
        compute(rank, size);
        for (int i = 0; i < 2; i++) {
            program_sends(neighbours[i]);
            program_gives_chance();
        }
        for (int i = 0; i < 2; i++)
            receive(neighbours[i]);
    }
}

/* Ranks 0 and 1 exchange messages. The others keep a pace of their own, and meet nobody. */
static void only_leaders_communicate(int rank, int size)
{
    (void)size;
    if (rank < 2)
        sendrecv_in_a_ring(rank, 2);
    for (int step = 0; rank >= 2 && step < STEPS; step++) {
        program_computes(WORK_NS * 0.97);
        program_gives_chance();
    }
}

/* Returns the worst error of any rank. One sync alone would be off by 10,000 ns and more. */
static double run_program(struct network *network, void (*program)(int rank, int size))
{
    double worst_ns = 0;

    EXPECT(network_run(network, program));
    for (int rank = 0; rank < network->size; rank++) {
        worst_ns = fmax(worst_ns, network->nodes[rank].worst_error_ns);
        EXPECT(network->nodes[rank].longest_chance_ns < 10.1e6);
    }
    return worst_ns;
}

static void point_to_point_program_is_kept(void)
{
    for (int size = 2; size <= 8; size += 6) {
        struct network network = kept(size, 11, AUTOMATIC);

        late_ns = size == 2 ? 30e6 : 0;
        EXPECT(run_program(&network, sendrecv_in_a_ring) < 600);
        finish(&network);
    }
}

/* Their intervals come to differ after the first misses. */
static void ranks_that_are_out_of_step_learn_to_meet(void)
{
    struct network network = kept(8, 12, AUTOMATIC);

    late_ns = 200e3;
    EXPECT(run_program(&network, send_twice_and_receive_twice) < 1500);
    finish(&network);
}

/* No deadline is long enough here, so the attempts are all waste. */
static void ranks_that_are_far_out_of_step_are_hardly_held_up(void)
{
    struct network network = kept(8, 13, AUTOMATIC);

    late_ns = 70e6;
    run_program(&network, send_twice_and_receive_twice);
    EXPECT(totals(&network, 0).missed > 0);
    finish(&network);
}

/* Ranks 2 and 4 read rank 0's clock, and ranks 3 and 5 read rank 1's. */
static struct network two_nodes(void)
{
    struct network network = network_create(6, with_temperature(FABRIC), 14);

    network_share_clocks(&network, 2);
    EXPECT(network_sync(&network, wtime_span_from_ms(5)));
    network_keep(&network, AUTOMATIC);
    return network;
}

static void followers_have_their_leaders_model_after_a_barrier(void)
{
    struct network network = two_nodes();

    EXPECT(run(&network, STEADY, 20) < 600);
    EXPECT(network.nodes[5].model.epoch.ns == network.nodes[1].model.epoch.ns);
    EXPECT(totals(&network, 5).missed == 0 && network.nodes[4].spent_ns == 0);
    finish(&network);
}

static void followers_never_wait_in_a_loose_call(void)
{
    struct network network = two_nodes();

    late_ns = 0;
    EXPECT(run_program(&network, only_leaders_communicate) < 600);
    EXPECT(network.nodes[5].longest_chance_ns < 1000 && totals(&network, 5).met > 300);
    finish(&network);
}

/* The loose calls of the two ranks are never at the same time. */
static void loose_calls_leave_the_rounds_to_a_barrier_every_half_second(void)
{
    struct network network = kept(2, 15, AUTOMATIC);

    for (int step = 0; step < 1000; step++) {
        network.nodes[0].is_absent = step % 10 != 0 && step % 2 == 0;
        network.nodes[1].is_absent = step % 2 == 1;
        EXPECT(network_collective(&network, 5000, step % 10 == 0));
        network.now_ns += 50e6;
    }
    EXPECT(totals(&network, 1).missed == 0 && totals(&network, 1).met >= 99);
    finish(&network);
}

/* Wherever a send or a receive fails, no rank is left waiting for that one. */
static void failure_to_create_a_keeper_is_reported(void)
{
    for (int i = 0; i < 2 * 6 * 8; i++) {
        struct network network = network_create(6, FABRIC, 16);
        struct node *victim = &network.nodes[i / 2 % 6];

        network_share_clocks(&network, 3);
        EXPECT(network_sync(&network, wtime_span_from_ns(0)));
        victim->fault = i % 2 ? SEND_FAILS : RECEIVE_FAILS;
        victim->fault_at = i / 12;
        EXPECT(network_keep(&network, AUTOMATIC));
        EXPECT(victim->result == (victim->was_struck ? WTIME_SYNC_ERR_TRANSPORT : WTIME_SYNC_OK));
        for (int rank = 0; rank < network.size; rank++)
            EXPECT(!network.nodes[rank].keeper == (network.nodes[rank].result != WTIME_SYNC_OK));
        network_destroy(&network);
    }
}

int main(void)
{
    RUN(error_and_bound_do_not_grow_with_the_run);
    RUN(calls_back_to_back_miss_no_round);
    RUN(any_change_of_pace_is_followed);
    RUN(ranks_that_never_meet_keep_to_their_share_and_recover);
    RUN(loose_calls_do_not_use_up_a_slow_programs_barrier);
    RUN(one_miss_in_a_slow_program_does_not_spread);
    RUN(late_messages_are_harmless);
    RUN(first_sync_on_a_busy_machine_heals);
    RUN(deep_tree_on_a_slow_network_meets_from_the_start);
    RUN(interval_that_was_asked_for_is_kept);
    RUN(changing_asymmetry_is_not_amplified);
    RUN(point_to_point_program_is_kept);
    RUN(ranks_that_are_out_of_step_learn_to_meet);
    RUN(ranks_that_are_far_out_of_step_are_hardly_held_up);
    RUN(followers_have_their_leaders_model_after_a_barrier);
    RUN(followers_never_wait_in_a_loose_call);
    RUN(loose_calls_leave_the_rounds_to_a_barrier_every_half_second);
    RUN(failure_to_create_a_keeper_is_reported);
    return expect_finish();
}
