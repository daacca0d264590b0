/* Who is blamed, for what reason, and which loss comes first, on simulated programs. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "job.h"
#include "random.h"
#include "record/cpu_times.h"
#include "record/take.h"

enum { RANKS = 6, SLOW = 3, STEPS = 200, NOBODY = -1, THREADS = 4 };

static const int RING[] = {1};

/* Each step is a millisecond of work, with `extra_ns` more on the slow rank, and a reduction. */
static void run_steps(struct sim *sim, int steps, int slow, int64_t extra_ns)
{
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < sim->size; i++)
            sim->ranks[i]->now_ns += MS + (i == slow ? extra_ns : 0);
        sim_collective(sim, SIM_ALLREDUCE, 0);
    }
}

static bool is_near(double value, double truth, double tolerance)
{
    return fabs(value - truth) <= tolerance;
}

static double share(const struct findings *job, int rank)
{
    return (double)job->per_rank[rank].caused_ns / (double)job->wait_ns;
}

static void end_job(struct sim *sim)
{
    sim_collective(sim, SIM_FINALIZE, 0);
    sim_save(sim);
}

static void add_block(struct sim *sim, int rank, enum block_kind kind, const void *bytes,
                      size_t size)
{
    void *block = wtimep_record_add_block(&sim->records[rank], kind, size);

    if (!block)
        abort();
    memcpy(block, bytes, size);
}

static struct findings analyse(const struct sim *sim)
{
    struct findings job;

    if (wtimep_analyse(&(struct channel){.size = 1}, sim->records, (size_t)sim->size, false, &job))
        abort();
    EXPECT(job.mpi_ns == job.wait_ns + job.transfer_ns + job.unsplit_ns);
    return job;
}

/* Rank 0 has no work. The others have a millisecond, and the slow one a hundredth more. */
static void ranks_that_are_late_together_share_the_blame(void)
{
    static const int everybody[] = {1, 2, 3};

    for (int by_messages = 0; by_messages < 2; by_messages++) {
        struct sim sim = sim_start(7);

        for (int step = 0; step < STEPS; step++) {
            for (int i = 1; i < sim.size; i++)
                sim.ranks[i]->now_ns += MS + (i == SLOW ? MS / 100 : 0);
            if (by_messages)
                sim_halo(&sim, everybody, 3);
            else
                sim_collective(&sim, SIM_ALLREDUCE, 0);
        }

        struct findings job = sim_findings(&sim);

        for (int i = 1; i < sim.size; i++)
            EXPECT(is_near(share(&job, i), i == SLOW ? 0.21 : 0.16, 0.04));
        EXPECT(job.late_count == 0 && !job.is_balanced && job.largest_loss == LOSS_IMBALANCE);
        sim_free(&sim, &job);
    }
}

/* The slow rank's work ends in a send, and a short gap after it in the halo. */
static void delay_that_is_passed_on_goes_to_the_site_of_the_long_work(void)
{
    struct sim sim = sim_start(12);

    for (int step = 0; step < 100; step++) {
        for (int i = 0; i < sim.size; i++)
            sim.ranks[i]->now_ns += (i == SLOW ? 20 : 10) * (int64_t)MS;
        sim_alone(&sim, SLOW, SIM_SEND, STATE_INSIDE, US);
        sim.ranks[SLOW]->now_ns += 200 * (int64_t)US;
        sim_halo(&sim, RING, 1);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && strcmp(job.late[0].site->function, "MPI_Send") == 0 &&
           job.late[0].site->caused_ns > job.wait_ns * 95 / 100);
    sim_free(&sim, &job);
}

/* The slow rank falls behind before a send, but is waited for in the equal work after that. */
static void blame_goes_to_the_site_of_the_extra_work(void)
{
    for (int is_last = 0; is_last < 2; is_last++) {
        struct sim sim = sim_start(RANKS);

        for (int step = 0; step < STEPS; step++) {
            for (int i = 0; i < RANKS; i++) {
                sim.ranks[i]->now_ns += i == SLOW && !is_last ? 3 * MS : 2 * MS;
                sim_alone(&sim, i, SIM_SEND, STATE_INSIDE, US);
            }
            run_steps(&sim, 1, SLOW, is_last ? MS : 0);
        }

        struct findings job = sim_findings(&sim);

        EXPECT(job.late_count == 1 && job.late[0].site->caused_ns > job.wait_ns * 95 / 100 &&
               strcmp(job.late[0].site->function, is_last ? "MPI_Allreduce" : "MPI_Send") == 0);
        sim_free(&sim, &job);
    }
}

/* Odd and even ranks end their work at different sites, as with a send and a receive in turn. */
static void site_is_compared_among_the_ranks_that_have_it(void)
{
    struct sim sim = sim_start(RANKS);

    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < RANKS; i++) {
            sim.ranks[i]->now_ns += i == SLOW ? 2 * MS : MS;
            sim_alone(&sim, i, SIM_IRECV, STATE_INSIDE, US);
            sim.ranks[i]->now_ns += 3 * (int64_t)MS;
            sim_alone(&sim, i, i % 2 ? SIM_SEND : SIM_RECV, STATE_INSIDE, US);
        }
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && strcmp(job.late[0].site->function, "MPI_Irecv") == 0);
    sim_free(&sim, &job);
}

/* Every worker does a millisecond of work for the master, and the first one `extra_ns` more. */
static void run_farm(struct sim *sim, int64_t extra_ns)
{
    for (int step = 0; step < STEPS; step++)
        for (int worker = 1; worker < sim->size; worker++) {
            sim->ranks[worker]->now_ns += MS + (worker == 1 ? extra_ns : 0);
            sim_message(sim, worker, 0);
            sim_message(sim, 0, worker);
        }
}

static void masters_earlier_waiting_does_not_excuse_its_serial_phase(void)
{
    struct sim sim = sim_start(RANKS);

    run_farm(&sim, 0);
    sim.ranks[0]->now_ns += (int64_t)STEPS * MS;

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count && job.late[0].rank == 0 && !job.late[0].computes_longer);
    EXPECT(is_near(share(&job, 0), (RANKS - 1.0) / RANKS, 0.02));
    sim_free(&sim, &job);
}

/* Rank 2 is as slow as rank 1, but rank 0 needs only that one. */
static void rank_that_would_be_waited_for_next_is_found(void)
{
    struct sim sim = sim_start(RANKS);

    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < RANKS; i++)
            sim.ranks[i]->now_ns += i == 1 || i == 2 ? 2 * MS : MS;
        for (int i = 0; i < RANKS; i++)
            if (i != 1 && i != 2)
                sim_message(&sim, 1, i);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && job.late[0].rank == 1 && job.late[0].computes_longer);
    for (int i = 0; i < RANKS; i++)
        EXPECT(job.per_rank[i].is_as_slow == (i == 2));
    sim_free(&sim, &job);
}

/* The workers are in step, so the first of them ends nearly all of the master's waits. In the last
 * round, that one is 8% slower than the others, which wait for it. */
static void worker_of_an_idle_master_is_named_only_if_it_holds_up_the_others(void)
{
    for (int ranks = 3; ranks <= RANKS; ranks++) {
        const bool is_slow = ranks == RANKS;
        struct sim sim = sim_start(ranks);

        run_farm(&sim, is_slow ? 80 * US : 0);

        struct findings job = sim_findings(&sim);

        EXPECT(job.late_count == is_slow && job.largest_loss == LOSS_IMBALANCE);
        sim_free(&sim, &job);
    }
}

/* Every rank has a thread that waits for a message of the next rank's, every `period` steps. */
static struct findings with_listeners(struct sim *sim, int period, int slow)
{
    *sim = sim_start(RANKS);
    for (int i = 0; i < RANKS; i++)
        sim_add_thread(sim, i);
    for (int step = 0; step < STEPS; step += period) {
        run_steps(sim, period, slow, 4 * (int64_t)MS);
        for (int i = 0; i < RANKS; i++)
            sim_message(sim, (i + 1) % RANKS, RANKS + i);
    }
    return sim_findings(sim);
}

static void thread_that_only_listens_holds_up_nobody(void)
{
    for (int period = 1; period <= STEPS; period *= STEPS) {
        struct sim sim;
        struct findings job = with_listeners(&sim, period, NOBODY);

        EXPECT(job.is_balanced && job.parallel > 0.99 && job.balanced_ns >= (int64_t)STEPS * MS);
        sim_free(&sim, &job);
        job = with_listeners(&sim, period, SLOW);
        EXPECT(job.late_count == 1 && share(&job, SLOW) > 0.98);
        EXPECT(is_near(job.load_balance, 1.0 / 3, 0.01));
        EXPECT(is_near(job.losses[LOSS_IMBALANCE], 2.0 / 3, 0.01));
        sim_free(&sim, &job);
    }
}

/* Hands the rank's calls to the thread at `index`, as "omp single" may. */
static void swap_in(struct sim *sim, int rank, int index)
{
    struct sim_rank *next = sim->ranks[index];

    next->now_ns = sim->ranks[rank]->now_ns;
    sim->ranks[index] = sim->ranks[rank];
    sim->ranks[rank] = next;
}

/* In a ring, the slow rank's neighbours pass its lateness on, from one thread to another. */
static void threads_that_take_turns_count_as_one(void)
{
    struct sim sim = sim_start(RANKS);
    uint64_t seed = 1;

    for (int i = 0; i < RANKS * (THREADS - 1); i++)
        sim_add_thread(&sim, i % RANKS);
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < RANKS; i++) {
            sim.ranks[i]->now_ns += i == SLOW ? 2 * MS : MS;
            swap_in(&sim, i, i + RANKS * (int)random_between(&seed, 0, THREADS - 1));
        }
        sim_halo(&sim, RING, 1);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && share(&job, SLOW) > 0.95 && job.left_out_ns == 0);
    EXPECT(is_near(job.load_balance, 7.0 / 12, 0.01));
    EXPECT(is_near((double)job.balanced_ns, STEPS * 7.0 / 6 * MS, 5 * MS));
    sim_free(&sim, &job);
}

/* One thread of rank 1 receives, and the other passes the message on. */
static void thread_that_waits_for_its_sibling_is_no_cause(void)
{
    struct sim sim = sim_start(3);
    const int sender = sim_add_thread(&sim, 1);

    for (int step = 0; step < STEPS; step++) {
        sim.ranks[0]->now_ns += MS;
        sim_message(&sim, 0, 1);
        sim.ranks[sender]->now_ns = sim.ranks[1]->now_ns;
        sim_message(&sim, sender, 2);
        sim.ranks[1]->now_ns = sim.ranks[sender]->now_ns;
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && share(&job, 0) > 0.98);
    sim_free(&sim, &job);
}

/* Rank 1's main thread is slow, while another of its threads works and waits for rank 2. */
static void thread_that_goes_its_own_way_excuses_no_other(void)
{
    struct sim sim = sim_start(3);
    const int other = sim_add_thread(&sim, 1);

    for (int step = 0; step < STEPS; step++) {
        sim.ranks[1]->now_ns += MS;
        sim_message(&sim, 1, 0);
        for (int i = 0; i < 3; i++) {
            sim.ranks[other]->now_ns += 100 * (int64_t)US;
            sim.ranks[2]->now_ns += 331 * (int64_t)US;
            sim_message(&sim, 2, other);
        }
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.per_rank[1].caused_ns > job.per_rank[0].wait_ns * 95 / 100);
    sim_free(&sim, &job);
}

static void threads_that_wait_at_once_hold_their_rank_up_once(void)
{
    struct sim sim = sim_start(2);
    const int other = sim_add_thread(&sim, 0);

    for (int step = 0; step < STEPS; step++) {
        sim.ranks[0]->now_ns += MS;
        sim.ranks[other]->now_ns += MS;
        sim.ranks[1]->now_ns += 2 * (int64_t)MS;
        sim_message(&sim, 1, 0);
        sim_message(&sim, 1, other);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(is_near(job.load_balance, 0.75, 0.01) &&
           is_near(job.losses[LOSS_IMBALANCE], 0.25, 0.01));
    sim_free(&sim, &job);
}

/* The thread that called MPI_Init only waits for another to end, so that one is no listener. */
static void one_thread_may_make_all_the_calls(void)
{
    struct sim sim = sim_start(2);

    for (int i = 0; i < 2; i++)
        swap_in(&sim, i, sim_add_thread(&sim, i));
    run_steps(&sim, STEPS, 1, 30 * (int64_t)MS);
    for (int i = 0; i < 2; i++)
        swap_in(&sim, i, 2 + i);

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 1 && share(&job, 1) > 0.98 && job.load_balance < 0.53);
    sim_free(&sim, &job);
}

/* Rank 1 is slow while the first `ranks` are switched off. After that, `slow` is. */
static struct findings with_pause(struct sim *sim, int ranks, int steps_after, int slow)
{
    *sim = sim_start(RANKS);
    for (int i = 0; i < ranks; i++)
        sim->ranks[i]->recorder.modes = MODE_PAUSED;
    run_steps(sim, STEPS, 1, MS);
    for (int i = 0; i < ranks; i++) {
        sim->ranks[i]->recorder.modes = 0;
        sim->ranks[i]->run.paused_ns = sim->ranks[i]->now_ns;
    }
    run_steps(sim, steps_after, slow, MS);
    return sim_findings(sim);
}

static void ranks_are_compared_only_while_all_are_measured(void)
{
    for (int ranks = 1; ranks <= RANKS; ranks += RANKS - 1) {
        struct sim sim;
        struct findings job = with_pause(&sim, ranks, STEPS, NOBODY);

        EXPECT(job.is_balanced && job.parallel > 0.99);
        EXPECT(is_near((double)job.compared_ns, STEPS * MS, 2 * MS));
        EXPECT(is_near((double)job.paused_ns, 2 * STEPS * MS, 2 * MS));
        sim_free(&sim, &job);
        job = with_pause(&sim, ranks, STEPS, SLOW);
        EXPECT(job.late_count == 1 && share(&job, SLOW) > 0.98);
        EXPECT(is_near(job.load_balance, 7.0 / 12, 0.01));
        sim_free(&sim, &job);
    }
}

static void ranks_that_are_never_measured_together_have_no_efficiency(void)
{
    struct sim sim;
    struct findings job = with_pause(&sim, 1, 0, NOBODY);

    EXPECT(job.parallel < 0 && !job.is_balanced && job.late_count == 0);
    sim_free(&sim, &job);
}

/* One step of the slow rank's takes long, and in it the first `stopped` ranks do not run. */
static bool is_taken_as_suspended(int stopped, bool is_in_call, int64_t length_ms)
{
    struct sim sim = sim_start(RANKS);

    run_steps(&sim, STEPS, NOBODY, 0);

    const int64_t from_ns = sim.ranks[0]->now_ns, length_ns = length_ms * MS;

    run_steps(&sim, 1, SLOW, length_ns);
    run_steps(&sim, STEPS, NOBODY, 0);
    end_job(&sim);
    for (int i = 0; i < stopped; i++)
        add_block(&sim, i, BLOCK_STOPS,
                  &(struct stop){from_ns, from_ns + length_ns + MS, is_in_call && i != SLOW},
                  sizeof(struct stop));

    struct findings job = analyse(&sim);
    const bool is_suspended = job.suspended_ns > 0;

    if (is_suspended)
        EXPECT(job.is_balanced && is_near((double)job.compared_ns, 2 * STEPS * MS, 5 * MS) &&
               job.wall_ns - job.balanced_ns < 5 * (int64_t)MS);
    else
        EXPECT(job.late_count == 1 && job.late[0].rank == SLOW);
    sim_free(&sim, &job);
    return is_suspended;
}

static void suspension_of_the_whole_job_is_nobodys_fault(void)
{
    EXPECT(is_taken_as_suspended(RANKS, true, 2000));
    EXPECT(!is_taken_as_suspended(RANKS, true, 40));
    EXPECT(!is_taken_as_suspended(RANKS - 1, true, 2000));
    EXPECT(!is_taken_as_suspended(RANKS, false, 2000));
}

/* What a thread does in each step, in tenths of a millisecond. It is blocked for the rest. */
struct step {
    int user, system, queued, helpers;
};

static void add_times(struct sim *sim, int rank, int length, int mpi, struct step step)
{
    const int64_t unit_ns = (int64_t)STEPS * MS / 10;
    const struct cpu_times times = {
        length * unit_ns,      mpi * unit_ns,
        step.user * unit_ns,   step.system * unit_ns,
        step.queued * unit_ns, (step.user + step.system + step.helpers) * unit_ns};

    add_block(sim, rank, BLOCK_CPU_TIMES, &times, sizeof times);
}

/* A step takes 16 tenths, of which all ranks but the slow one spend 6 in MPI. */
static enum lateness_reason reason_if(struct step slow, struct step others)
{
    struct sim sim = sim_start(RANKS);

    run_steps(&sim, STEPS, SLOW, 600 * (int64_t)US);
    end_job(&sim);
    for (int i = 0; i < RANKS; i++)
        add_times(&sim, i, 16, i == SLOW ? 0 : 6, i == SLOW ? slow : others);

    struct findings job = analyse(&sim);

    if (job.late_count != 1)
        abort();

    const enum lateness_reason reason = job.late[0].reason;

    EXPECT(job.largest_loss == LOSS_IMBALANCE || others.queued);
    sim_free(&sim, &job);
    return reason;
}

static void reason_is_what_the_late_thread_has_more_of(void)
{
    const struct step busy = {.user = 16};

    EXPECT(reason_if(busy, busy) == LATE_FOR_WORK);
    EXPECT(reason_if((struct step){.user = 10}, busy) == LATE_FOR_SLEEP);
    EXPECT(reason_if((struct step){.user = 10, .system = 6}, busy) == LATE_FOR_KERNEL);
    EXPECT(reason_if((struct step){.user = 10, .queued = 6}, busy) == LATE_FOR_CPU);
    EXPECT(reason_if((struct step){.user = 10, .queued = 6, .helpers = 6}, busy) ==
           LATE_FOR_THREADS);
    /* The others make their system calls inside MPI. */
    EXPECT(reason_if((struct step){.user = 10, .system = 6},
                     (struct step){.user = 10, .system = 6}) == LATE_FOR_KERNEL);
}

static void what_all_ranks_suffer_is_no_reason(void)
{
    const struct step crowded = {.user = 4, .queued = 12};

    EXPECT(reason_if((struct step){.user = 6}, (struct step){.user = 6}) == LATE_FOR_WORK);
    EXPECT(reason_if(crowded, crowded) == LATE_FOR_WORK);
    EXPECT(reason_if((struct step){.user = 3, .queued = 13},
                     (struct step){.user = 5, .queued = 11}) == LATE_FOR_CPU);
    EXPECT(reason_if((struct step){.user = 3, .system = 2, .queued = 11},
                     (struct step){.user = 5, .queued = 11}) == LATE_FOR_KERNEL);
    /* All have two threads on one CPU, of which the second runs only outside MPI. */
    EXPECT(reason_if((struct step){.user = 8, .queued = 8, .helpers = 8},
                     (struct step){.user = 11, .queued = 5, .helpers = 5}) == LATE_FOR_WORK);
    /* The main thread is blocked while its helpers do the extra work. */
    EXPECT(reason_if((struct step){.user = 10, .helpers = 16},
                     (struct step){.user = 16, .helpers = 10}) == LATE_FOR_WORK);
}

/* A listener keeps running inside MPI, and the more so while the main thread sleeps. */
static void listener_is_no_helper(void)
{
    struct sim sim = sim_start(2);

    for (int i = 0; i < 2; i++)
        sim_add_thread(&sim, i);
    run_steps(&sim, STEPS, 1, MS);
    end_job(&sim);
    for (int i = 0; i < 2; i++) {
        const int listening = i ? 20 : 10;

        add_times(&sim, i, 20, 20, (struct step){.user = listening});
        add_times(&sim, i, 20, i ? 0 : 10, (struct step){.user = i ? 0 : 10, .helpers = listening});
    }

    struct findings job = analyse(&sim);

    EXPECT(job.late_count == 1 && job.late[0].reason == LATE_FOR_SLEEP);
    sim_free(&sim, &job);
}

static void threads_that_share_a_core_are_named_though_no_rank_is_late(void)
{
    struct sim sim = sim_start(2);

    run_steps(&sim, STEPS, NOBODY, 0);
    end_job(&sim);
    for (int i = 0; i < 2; i++)
        add_times(&sim, i, 10, 0, (struct step){.user = 5, .queued = 5, .helpers = 5});

    struct findings job = analyse(&sim);

    EXPECT(!job.is_balanced && job.largest_loss == LOSS_CPU &&
           is_near(job.losses[LOSS_CPU], 0.5, 0.01));
    EXPECT(job.per_rank[job.most_queued_rank].rival == LATE_FOR_THREADS);
    sim_free(&sim, &job);
}

static void ranks_on_one_core_are_not_moving_data(void)
{
    struct sim sim = sim_start(2);

    sim.transfer_ns = 19 * (int64_t)MS;
    sim.ranks[1]->run.cpus[0] = sim.ranks[0]->run.cpus[0];
    run_steps(&sim, STEPS, NOBODY, 0);
    end_job(&sim);
    for (int i = 0; i < 2; i++)
        add_times(&sim, i, 200, 190, (struct step){.user = 100, .queued = 100});

    struct findings job = analyse(&sim);

    EXPECT(job.largest_loss == LOSS_CPU && job.losses[LOSS_TRANSFER] < MINOR_LOSS);
    EXPECT(job.per_rank[job.most_queued_rank].rival == LATE_FOR_RANKS);
    sim_free(&sim, &job);
}

/* Four ranks share a CPU. They sleep instead of working, and each in turn sleeps longer. */
static void lack_of_a_cpu_while_waiting_is_no_loss(void)
{
    struct sim sim = sim_start(4);

    for (int step = 0; step < STEPS; step++)
        run_steps(&sim, 1, step % 4, 4 * (int64_t)MS);
    for (int i = 0; i < 4; i++)
        sim.ranks[i]->run.cpus[0] = 1;
    end_job(&sim);
    for (int i = 0; i < 4; i++)
        add_times(&sim, i, 50, 30, (struct step){.user = 10, .queued = 20});

    struct findings job = analyse(&sim);

    EXPECT(job.late_count == 0 && job.largest_loss == LOSS_IMBALANCE);
    EXPECT(is_near(job.losses[LOSS_IMBALANCE], 0.6, 0.02) && job.losses[LOSS_CPU] < 0.02);
    sim_free(&sim, &job);
}

/* Likewise where a token goes round, and the ranks sleep in turn. */
static void lack_of_a_cpu_while_others_have_their_turn_is_no_loss(void)
{
    struct sim sim = sim_start(4);

    for (int step = 0; step < 4 * STEPS; step++) {
        sim.ranks[step % 4]->now_ns += MS;
        sim_message(&sim, step % 4, (step + 1) % 4);
    }
    for (int i = 0; i < 4; i++)
        sim.ranks[i]->run.cpus[0] = 1;
    end_job(&sim);
    for (int i = 0; i < 4; i++)
        add_times(&sim, i, 40, 30, (struct step){.user = 10, .queued = 20});

    struct findings job = analyse(&sim);

    EXPECT(job.largest_loss == LOSS_SERIALIZED && job.losses[LOSS_CPU] < 0.02);
    sim_free(&sim, &job);
}

static void brief_run_is_not_judged_by_its_cpu_times(void)
{
    for (int slow = NOBODY; slow <= 0; slow++) {
        const struct cpu_times times = {20 * (int64_t)MS, .queued_ns = 19 * (int64_t)MS};
        struct sim sim = sim_start(2);

        run_steps(&sim, 20, slow, MS);
        end_job(&sim);
        for (int i = 0; i < 2; i++)
            add_block(&sim, i, BLOCK_CPU_TIMES, &times, sizeof times);

        struct findings job = analyse(&sim);

        EXPECT(job.is_brief && job.losses[LOSS_CPU] <= 0);
        EXPECT(slow == NOBODY || (job.late_count == 1 && job.late[0].reason == LATE_FOR_UNKNOWN));
        sim_free(&sim, &job);
    }
}

static void slow_collective_with_next_to_no_data_is_not_moving_data(void)
{
    struct sim sim = sim_start(2);

    sim.transfer_ns = MS;
    run_steps(&sim, STEPS, NOBODY, 0);

    struct findings job = sim_findings(&sim);

    EXPECT(job.largest_loss == LOSS_UNKNOWN && is_near(job.losses[LOSS_UNKNOWN], 0.5, 0.02));
    EXPECT(job.losses[LOSS_TRANSFER] < 0.01);
    sim_free(&sim, &job);
}

/* The late rank is the last one, and in the second round its record is missing. */
static void unsplit_time_is_not_the_cost_of_a_collective(void)
{
    for (size_t missing = 0; missing < 2; missing++) {
        struct sim sim = sim_start(RANKS);
        struct findings job;

        sim.transfer_ns = 200 * (int64_t)US;
        for (int step = 0; step < STEPS; step++)
            run_steps(&sim, 1, step % 2 ? 0 : RANKS - 1, MS);
        end_job(&sim);
        if (wtimep_analyse(&(struct channel){.size = 1}, sim.records, RANKS - missing, false, &job))
            abort();
        EXPECT(job.calls[0].size_count == 1 && job.calls[0].sizes[0].has_few_samples == missing);
        sim_free(&sim, &job);
    }
}

static void run_that_goes_on_small_messages_is_not_balanced(void)
{
    for (int by_messages = 0; by_messages < 2; by_messages++) {
        struct sim sim = sim_start(2);

        for (int step = 0; step < 20000; step++) {
            sim.ranks[0]->now_ns += US / 2;
            sim.ranks[1]->now_ns += US / 2;
            if (by_messages)
                sim_halo(&sim, RING, 1);
            else
                sim_collective(&sim, SIM_ALLREDUCE, 0);
        }

        struct findings job = sim_findings(&sim);

        EXPECT(!job.is_balanced && job.largest_loss == LOSS_SMALL_MESSAGES && job.small_bytes == 8);
        EXPECT(is_near(job.losses[LOSS_SMALL_MESSAGES], 0.82, 0.04));
        sim_free(&sim, &job);
    }
}

/* Rank 0 writes a file and then waits. Neither loss reaches a tenth, but together they do. */
static void poor_load_balance_is_never_called_balanced(void)
{
    struct sim sim = sim_start(2);

    sim.ranks[1]->now_ns += 100 * (int64_t)MS;
    sim.ranks[0]->now_ns += 68 * (int64_t)MS;
    sim_alone(&sim, 0, SIM_WRITE, STATE_WORKING, 18 * (int64_t)MS);

    struct findings job = sim_findings(&sim);

    EXPECT(job.load_balance < 0.85 && !job.is_balanced && job.largest_loss == LOSS_TRANSFER);
    EXPECT(strcmp(job.transfer_function, "MPI_File_write") == 0);
    sim_free(&sim, &job);
}

static void damaged_times_do_no_harm(void)
{
    static const int64_t values[] = {INT64_MIN, -1, 0, 1, INT64_MAX};
    uint64_t seed = 1;

    for (int run = 0; run < 40; run++) {
        struct sim sim = sim_start(2);

        run_steps(&sim, 40, 1, MS);
        end_job(&sim);
        for (int block = 0; block < 6; block++) {
            int64_t words[6];

            for (int i = 0; i < 6; i++)
                words[i] = values[random_between(&seed, 0, 4)];
            add_block(&sim, block % 2, block < 4 ? BLOCK_CPU_TIMES : BLOCK_STOPS, words,
                      sizeof words - (run % 4 == 0));
        }

        struct findings job = analyse(&sim);

        EXPECT(job.losses[job.largest_loss] >= 0 && job.losses[job.largest_loss] <= 1);
        sim_free(&sim, &job);
    }
}

int main(void)
{
    RUN(ranks_that_are_late_together_share_the_blame);
    RUN(delay_that_is_passed_on_goes_to_the_site_of_the_long_work);
    RUN(blame_goes_to_the_site_of_the_extra_work);
    RUN(site_is_compared_among_the_ranks_that_have_it);
    RUN(masters_earlier_waiting_does_not_excuse_its_serial_phase);
    RUN(rank_that_would_be_waited_for_next_is_found);
    RUN(worker_of_an_idle_master_is_named_only_if_it_holds_up_the_others);
    RUN(thread_that_only_listens_holds_up_nobody);
    RUN(threads_that_take_turns_count_as_one);
    RUN(thread_that_waits_for_its_sibling_is_no_cause);
    RUN(thread_that_goes_its_own_way_excuses_no_other);
    RUN(threads_that_wait_at_once_hold_their_rank_up_once);
    RUN(one_thread_may_make_all_the_calls);
    RUN(ranks_are_compared_only_while_all_are_measured);
    RUN(ranks_that_are_never_measured_together_have_no_efficiency);
    RUN(suspension_of_the_whole_job_is_nobodys_fault);
    RUN(reason_is_what_the_late_thread_has_more_of);
    RUN(what_all_ranks_suffer_is_no_reason);
    RUN(listener_is_no_helper);
    RUN(threads_that_share_a_core_are_named_though_no_rank_is_late);
    RUN(ranks_on_one_core_are_not_moving_data);
    RUN(lack_of_a_cpu_while_waiting_is_no_loss);
    RUN(lack_of_a_cpu_while_others_have_their_turn_is_no_loss);
    RUN(brief_run_is_not_judged_by_its_cpu_times);
    RUN(slow_collective_with_next_to_no_data_is_not_moving_data);
    RUN(unsplit_time_is_not_the_cost_of_a_collective);
    RUN(run_that_goes_on_small_messages_is_not_balanced);
    RUN(poor_load_balance_is_never_called_balanced);
    RUN(damaged_times_do_no_harm);
    return expect_finish();
}
