/* Which start a call waits for: first each rule by itself, and then in programs drawn at random. */
#include "private_config.h"

#include <stdlib.h>

#include "expect.h"
#include "hooked.h"
#include "random.h"

enum { STEPS = 100, PROGRAMS = 500, EVEN_PROGRAMS = 200, NOBODY = -1, EAGER_NS = 200 };

static struct sim sim;

static int64_t *now(int thread)
{
    return &sim.ranks[thread]->now_ns;
}

/* Adds to the truth, and returns the exit of a call whose last needed start is at `ready_ns`. */
static int64_t exit_after(int thread, int64_t ready_ns, int64_t transfer_ns)
{
    const int64_t wait_ns = ready_ns > *now(thread) ? ready_ns - *now(thread) : 0;

    sim.wait_ns += wait_ns;
    return *now(thread) + wait_ns + transfer_ns;
}

static bool has_true_total(const struct findings *job)
{
    const int64_t error_ns = llabs(job->wait_ns - sim.wait_ns);

    return error_ns <= sim.wait_ns / 20 || error_ns <= 3 * job->error_ns;
}

/* Ends a job of two ranks, of which rank 0 has waited for 1. Returns the unsplit share of MPI. */
static double expect_true_total(void)
{
    struct findings job = hooked_findings(&sim);
    const double unsplit = (double)job.unsplit_ns / (double)job.mpi_ns;

    if (!EXPECT(llabs(job.wait_ns - sim.wait_ns) < job.mpi_ns / 25))
        printf("# found %.1f ms for %.1f\n", (double)job.wait_ns / MS, (double)sim.wait_ns / MS);
    sim_free(&sim, &job);
    return unsplit;
}

static void meet(void)
{
    sim_collective(&sim, SIM_ALLREDUCE, 0);
}

/* Rank 1 sends eagerly to rank 0. Returns when. */
static int64_t send_now(int tag)
{
    const int64_t sent_ns = *now(1);

    hooked_send(1, (struct envelope){WORLD, 0, tag}, sent_ns + EAGER_NS);
    return sent_ns;
}

static void receive_sent(int peer, int tag, int64_t sent_ns, int64_t transfer_ns)
{
    hooked_receive(0, (struct envelope){WORLD, peer, tag}, (struct status){.tag = tag, .source = 1},
                   exit_after(0, sent_ns, transfer_ns));
}

static void later_send_in_the_stream_is_not_waited_for(void)
{
    hooked_start(&sim, 2, false);
    receive_sent(ANY, 0, send_now(0), US);
    for (int step = 0; step < STEPS; step++) {
        receive_sent(1, 0, send_now(0), MS);
        *now(1) += 900 * (int64_t)US;
        receive_sent(1, 0, send_now(0), US);
        meet();
    }
    expect_true_total();
}

/* The message with tag 13 is sent first, early or late, and is received last. */
static void other_tags_neither_shift_nor_hide_a_stream(void)
{
    hooked_start(&sim, 2, false);
    for (int step = 0; step < STEPS; step++) {
        *now(1) += step % 2 ? MS : 0;

        const int64_t first_ns = send_now(13);

        *now(1) += step % 2 ? 0 : MS;
        receive_sent(1, 0, send_now(0), US);
        receive_sent(1, 13, first_ns, US);
        meet();
    }
    expect_true_total();
}

static void receive_after_the_end_of_a_send_is_not_waited_for(void)
{
    hooked_start(&sim, 2, false);
    for (int step = 0; step < STEPS; step++) {
        hooked_send(0, (struct envelope){WORLD, 1, 0}, *now(0) + MS);
        *now(0) += MS;
        *now(1) += 2 * (int64_t)MS;
        hooked_receive(1, (struct envelope){WORLD, 0, 0}, (struct status){0}, *now(1) + US);
        meet();
    }
    expect_true_total();
}

static void tags_may_be_new_in_every_message(void)
{
    hooked_start(&sim, 2, false);
    for (int tag = 0; tag < 2 * MAX_COUNTED_STREAMS; tag++) {
        *now(1) += 10 * (int64_t)US;
        receive_sent(1, tag, send_now(tag), US);
    }
    expect_true_total();
}

static void send_may_end_when_its_receiver_is_back_in_mpi(void)
{
    hooked_start(&sim, 2, false);
    for (int step = 0; step < STEPS; step++) {
        *now(1) += MS;
        hooked_send(0, (struct envelope){WORLD, 1, 0}, exit_after(0, *now(1), US));
        sim_alone(&sim, 1, SIM_TESTALL, STATE_INSIDE, 50 * (int64_t)US);
        hooked_receive(1, (struct envelope){WORLD, 0, 0}, (struct status){0}, *now(1) + US);
        meet();
    }
    expect_true_total();
}

/* The receiver posts a wildcard late, and completes it later still. */
static void send_waits_for_the_posting_of_a_wildcard(void)
{
    hooked_start(&sim, 2, false);
    for (int step = 0; step < STEPS; step++) {
        sim_alone(&sim, 1, SIM_TESTALL, STATE_UNSPLIT, MS);
        hooked_send(0, (struct envelope){WORLD, 1, 5}, exit_after(0, *now(1), US));

        const int request = hooked_irecv(1, (struct envelope){WORLD, ANY, ANY});

        *now(1) += MS;
        *now(0) += MS;
        hooked_waitall(1, 1, &request, &(struct status){.tag = 5}, *now(1) + US);
        meet();
    }
    expect_true_total();
}

/* The sender comes back by a call that has nothing to do with the message. */
static double unsplit_if_data_needs_its_sender(bool has_request)
{
    hooked_start(&sim, 2, false);
    for (int step = 0; step < STEPS; step++) {
        const int request = has_request ? hooked_isend(1, (struct envelope){WORLD, 0, 0}) : 0;
        const int64_t sent_ns = has_request ? *now(1) + MS : send_now(0);

        *now(1) += MS;
        receive_sent(1, 0, sent_ns, has_request ? US : MS + US);
        sim_alone(&sim, 1, SIM_TESTALL, STATE_INSIDE, US);
        if (has_request)
            hooked_waitall(1, 1, &request, &(struct status){0}, *now(1) + US);
        meet();
    }
    return expect_true_total();
}

static void return_of_a_sender_is_waited_for_or_else_unsplit(void)
{
    EXPECT(unsplit_if_data_needs_its_sender(true) < 0.05);
    EXPECT(unsplit_if_data_needs_its_sender(false) > 0.9);
}

/* The root of a broadcast need not wait for anyone. */
static void other_member_counts_only_in_the_later_half_of_a_call(void)
{
    for (int is_needed = 0; is_needed < 2; is_needed++) {
        hooked_start(&sim, 2, false);
        for (int step = 0; step < STEPS; step++) {
            *now(1) += MS;
            hooked_collective(0, WORLD, 0,
                              is_needed ? exit_after(0, *now(1), US) : *now(0) + 3 * (int64_t)MS);
            hooked_collective(1, WORLD, 0, *now(0));
        }
        expect_true_total();
    }
}

/* Rank 0 polls for a message that never comes, or for one that comes after a while. It does so in
 * many steps, or in just one. */
static void polls_that_yield_are_a_wait_and_those_that_give_up_are_unsplit(void)
{
    for (int round = 0; round < 4; round++) {
        const int comes = round % 2, steps = round < 2 ? STEPS : 1;
        struct operation need = {OP_RECEIVE, ANY_STREAM, NO_ORDINAL, ANY_PEER};

        hooked_start(&sim, 2, false);
        for (int step = 0; step < steps; step++) {
            *now(1) += (int64_t)MS * STEPS / steps;

            const int64_t end_ns = comes ? exit_after(0, send_now(0), 0) : *now(1);

            for (bool is_last = false; !is_last; *now(0) += 5 * (int64_t)US) {
                struct lane *lane = sim_stamp(sim.ranks[0], SIM_TESTALL, *now(0) + 50);

                is_last = *now(0) > end_ns;
                lane_end(lane, NO_SIZE_CLASS, lane_begin_poll(lane, !is_last || !comes), &need, 1);
                lane->yielded_ns = 4900;
            }
            meet();
        }
        EXPECT((expect_true_total() > 0.9) == !comes);
    }
}

/* A step of a drawn program is some work, and then a few phases of communication. */
struct phase {
    enum { ALLREDUCE, HALO, BROADCAST, PAIRS } kind;
    enum comm comm;
    int tag, messages;
    bool has_any_source, has_any_tag, is_rendezvous, has_cancels, is_on_second_thread;
    int64_t transfer_ns;
};

static int thread_for(const struct phase *phase, int rank)
{
    return phase->is_on_second_thread ? sim.size + rank : rank;
}

static struct envelope as_posted(const struct phase *phase, int peer, int tag)
{
    return (struct envelope){phase->comm, phase->has_any_source ? ANY : peer,
                             phase->has_any_tag ? ANY : tag};
}

static void run_collective(const struct phase *phase)
{
    const int root = phase->kind == BROADCAST ? phase->tag % comm_size(phase->comm) : NOBODY;
    int64_t ready_ns[MAX_RANKS] = {0};

    for (int rank = 0; rank < sim.size; rank++)
        for (int member = 0; member < comm_size(phase->comm); member++) {
            const int64_t start_ns =
                *now(thread_for(phase, comm_member(phase->comm, rank, member)));

            if ((root == NOBODY || member == root) && start_ns > ready_ns[rank])
                ready_ns[rank] = start_ns;
        }
    for (int rank = 0; rank < sim.size; rank++)
        hooked_collective(thread_for(phase, rank), phase->comm, root,
                          exit_after(thread_for(phase, rank), ready_ns[rank], phase->transfer_ns));
}

static int neighbour(enum comm comm, int rank, int side)
{
    return (comm_rank(comm, rank) + (side ? comm_size(comm) - 1 : 1)) % comm_size(comm);
}

static void run_halo(const struct phase *phase)
{
    int requests[MAX_RANKS][4];
    struct status statuses[MAX_RANKS][4] = {0};
    int64_t sent_ns[MAX_RANKS];

    for (int rank = 0; rank < sim.size; rank++) {
        const int thread = thread_for(phase, rank);

        for (int side = 0; side < 2; side++) {
            const int from = neighbour(phase->comm, rank, !side), tag = phase->tag + side;

            requests[rank][side] = hooked_irecv(thread, as_posted(phase, from, tag));
            statuses[rank][side] = (struct status){.tag = tag, .source = from};
        }
        for (int side = 0; side < 2; side++) {
            sent_ns[rank] = *now(thread);
            requests[rank][2 + side] = hooked_isend(
                thread, (struct envelope){phase->comm, neighbour(phase->comm, rank, side),
                                          phase->tag + side});
        }
    }
    for (int rank = 0; rank < sim.size; rank++) {
        const int thread = thread_for(phase, rank);
        const int64_t left_ns = sent_ns[comm_member(phase->comm, rank, statuses[rank][0].source)];
        const int64_t right_ns = sent_ns[comm_member(phase->comm, rank, statuses[rank][1].source)];

        hooked_waitall(
            thread, 4, requests[rank], statuses[rank],
            exit_after(thread, left_ns > right_ns ? left_ns : right_ns, phase->transfer_ns));
    }
}

/* Each member sends some messages to its partner, and then gets as many back. */
static void run_pairs(const struct phase *phase)
{
    for (int turn = 0; turn < 2 * sim.size; turn++) {
        const int rank = turn % sim.size, member = comm_rank(phase->comm, rank);
        const int from = thread_for(phase, rank);
        const int to = thread_for(phase, comm_member(phase->comm, rank, member ^ 1));

        for (int i = 0; i < phase->messages && member % 2 == turn / sim.size; i++) {
            const int64_t sent_ns = *now(from);

            hooked_send(from, (struct envelope){phase->comm, member ^ 1, phase->tag},
                        phase->is_rendezvous ? exit_after(from, *now(to), phase->transfer_ns)
                                             : sent_ns + EAGER_NS);
            hooked_receive(to, as_posted(phase, member, phase->tag),
                           (struct status){.tag = phase->tag, .source = member},
                           exit_after(to, sent_ns, phase->transfer_ns));
        }
    }
}

static void cancel(int thread, int request)
{
    hooked_cancel(thread, request);
    hooked_waitall(thread, 1, &request, &(struct status){.is_cancelled = 1},
                   *now(thread) + EAGER_NS);
}

/* The second thread of a rank takes turns with the first. */
static void run_phase(const struct phase *phase)
{
    for (int rank = 0; rank < sim.size; rank++) {
        const int thread = thread_for(phase, rank), partner = comm_rank(phase->comm, rank) ^ 1;

        *now(thread) = *now(rank);
        if (phase->has_cancels)
            cancel(thread, hooked_irecv(thread, as_posted(phase, partner, phase->tag)));
    }
    (phase->kind == HALO ? run_halo : phase->kind == PAIRS ? run_pairs : run_collective)(phase);
    for (int rank = 0; rank < sim.size; rank++)
        *now(rank) = *now(thread_for(phase, rank));
}

static int draw(uint64_t *seed, int choices)
{
    return (int)random_between(seed, 0, choices - 1);
}

/* The first phase joins all ranks. */
static struct phase draw_phase(uint64_t *seed, bool is_first)
{
    struct phase phase = {0};

    phase.kind = (unsigned)draw(seed, is_first ? BROADCAST : PAIRS + 1);
    phase.comm = (enum comm)draw(seed, is_first || sim.size == 2 ? HALVES : COMMS);
    phase.tag = 13 * draw(seed, 3);
    phase.messages = 1 + draw(seed, 3);
    phase.has_any_source = !draw(seed, 3);
    phase.has_any_tag = !draw(seed, 4);
    phase.is_rendezvous = draw(seed, 2);
    phase.has_cancels = !draw(seed, 4);
    phase.is_on_second_thread = sim.threads && draw(seed, 2);
    phase.transfer_ns = (int64_t)US << draw(seed, 7);
    return phase;
}

/* Every rank has a standing receive, for a message that would stop it. Returns the late rank. */
static int run_drawn_program(uint64_t seed, bool has_late_rank)
{
    enum { MAX_PHASES = 4, STOP_TAG = 91 };
    const int size = 2 << draw(&seed, 3), count = 1 + draw(&seed, MAX_PHASES);
    const int late = draw(&seed, size), late_phase = draw(&seed, count);
    const int64_t lateness_ns = random_between(&seed, 400, 800) * US;
    struct phase phases[MAX_PHASES];
    int standing[MAX_RANKS];

    hooked_start(&sim, size, !draw(&seed, 4));
    for (int i = 0; i < count; i++)
        phases[i] = draw_phase(&seed, i == 0);
    for (int rank = 0; rank < size; rank++)
        standing[rank] = hooked_irecv(rank, (struct envelope){WORLD, rank ^ 1, STOP_TAG});
    for (int i = 0; i < STEPS * count; i++) {
        for (int rank = 0; rank < size; rank++)
            *now(rank) +=
                random_between(&seed, 400, 440) * US / count +
                (has_late_rank && rank == late && i % count == late_phase ? lateness_ns : 0);
        run_phase(&phases[i % count]);
    }
    for (int rank = 0; rank < size; rank++)
        cancel(rank, standing[rank]);
    return late;
}

static void drawn_programs_get_their_true_waiting_and_their_late_rank(void)
{
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        const int late = run_drawn_program(seed, true);
        struct findings job = hooked_findings(&sim);
        const int named = job.late_count ? job.late[0].rank : NOBODY;

        if (!EXPECT(has_true_total(&job) && named == late && job.late_count <= 1))
            printf("# seed %d: %.1f +- %.1f ms for %.1f; %zu named, first %d for %d\n", (int)seed,
                   (double)job.wait_ns / MS, (double)job.error_ns / MS, (double)sim.wait_ns / MS,
                   job.late_count, named, late);
        sim_free(&sim, &job);
    }
}

/* A rank may still be named, such as the root of a broadcast, since only it is ever waited for. */
static void drawn_programs_with_even_work_get_their_true_waiting_and_no_major_culprit(void)
{
    int naming = 0;

    for (uint64_t seed = PROGRAMS; seed < PROGRAMS + EVEN_PROGRAMS; seed++) {
        run_drawn_program(seed, false);

        struct findings job = hooked_findings(&sim);

        if (!EXPECT(has_true_total(&job) &&
                    (!job.late_count || job.losses[LOSS_IMBALANCE] < MINOR_LOSS)))
            printf("# seed %d\n", (int)seed);
        naming += job.late_count > 0;
        sim_free(&sim, &job);
    }
    printf("# %d of %d name a rank for minor waiting\n", naming, EVEN_PROGRAMS);
}

int main(void)
{
    RUN(later_send_in_the_stream_is_not_waited_for);
    RUN(other_tags_neither_shift_nor_hide_a_stream);
    RUN(receive_after_the_end_of_a_send_is_not_waited_for);
    RUN(tags_may_be_new_in_every_message);
    RUN(send_may_end_when_its_receiver_is_back_in_mpi);
    RUN(send_waits_for_the_posting_of_a_wildcard);
    RUN(return_of_a_sender_is_waited_for_or_else_unsplit);
    RUN(other_member_counts_only_in_the_later_half_of_a_call);
    RUN(polls_that_yield_are_a_wait_and_those_that_give_up_are_unsplit);
    RUN(drawn_programs_get_their_true_waiting_and_their_late_rank);
    RUN(drawn_programs_with_even_work_get_their_true_waiting_and_no_major_culprit);
    return expect_finish();
}
