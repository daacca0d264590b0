/* The sampling and the analysis together, on simulated programs whose waiting is known. */
#include "private_config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "random.h"
#include "regions/ending.h"
#include "spread.h"

enum { RANKS = 8, SLOW = 5, STEPS = 400, NOBODY = -1 };

static const int RING[] = {1};

/* A millisecond on each rank, and `extra_ns` more on the slow one. */
static void work(struct sim *sim, int slow, int64_t extra_ns)
{
    for (int i = 0; i < sim->size; i++)
        sim->ranks[i]->now_ns += MS + (i == slow ? extra_ns : 0);
}

static void add_noise(struct sim *sim, uint64_t *seed, int64_t most_ns)
{
    for (int i = 0; i < sim->size; i++)
        sim->ranks[i]->now_ns += random_between(seed, 0, most_ns);
}

static double share(const struct findings *job, int rank)
{
    return (double)job->per_rank[rank].caused_ns / (double)job->wait_ns;
}

static bool is_near(int64_t value, int64_t truth, double tolerance)
{
    return fabs((double)(value - truth)) <= tolerance * (double)truth;
}

static const struct call_finding *call_named(const struct findings *job, const char *name)
{
    for (size_t i = 0; i < job->call_count; i++)
        if (strcmp(job->calls[i].name, name) == 0)
            return &job->calls[i];
    abort();
}

/* Ends the job, which has to name just that rank and get the total right. */
static struct findings blames(struct sim *sim, int rank, double least_share)
{
    const struct findings job = sim_findings(sim);

    EXPECT(is_near(job.wait_ns, sim->wait_ns, 0.03) ||
           llabs(job.wait_ns - sim->wait_ns) < 2 * job.error_ns);
    EXPECT(job.mpi_ns == job.wait_ns + job.transfer_ns + job.unsplit_ns);
    if (EXPECT(job.late_count == 1))
        EXPECT(job.late[0].rank == rank && share(&job, rank) >= least_share);
    return job;
}

static void halo_steps(struct sim *sim, int steps, int slow)
{
    for (int step = 0; step < steps; step++) {
        work(sim, slow, MS);
        sim_halo(sim, RING, 1);
    }
}

static void slow_rank_of_a_halo_gets_the_blame_and_not_its_neighbours(void)
{
    struct sim sim = sim_start(RANKS);

    halo_steps(&sim, STEPS, SLOW);

    struct findings job = blames(&sim, SLOW, 0.98);

    EXPECT(strcmp(job.late[0].function, "MPI_Waitall") == 0);
    EXPECT(job.late[0].site && strcmp(job.late[0].site->function, "MPI_Irecv") == 0);
    EXPECT(job.late[0].is_late_throughout && job.late[0].reason == LATE_FOR_WORK);
    EXPECT(call_named(&job, "MPI_Waitall")->last_rank == SLOW);
    EXPECT(call_named(&job, "MPI_Isend")->count == (int64_t)2 * RANKS * STEPS);
    EXPECT(fabs(job.load_balance - 9.0 / 16) < 0.001 && job.communication > 0.99);
    EXPECT(is_near(job.balanced_ns, (int64_t)STEPS * MS * 9 / 8, 0.02));
    EXPECT(job.peer_count == (size_t)2 * RANKS && job.peers[0].bytes == (int64_t)8 * STEPS);
    EXPECT(job.mark_count > 1000 && job.marks[job.mark_count / 2].cause == SLOW);
    sim_free(&sim, &job);
}

static void polled_waits_count_with_their_gaps(void)
{
    struct sim sim = sim_start(RANKS);

    sim.polls = true;
    halo_steps(&sim, STEPS, SLOW);

    struct findings job = blames(&sim, SLOW, 0.98);

    EXPECT(call_named(&job, "MPI_Testall")->between_polls_ns > job.wait_ns / 20);
    sim_free(&sim, &job);
}

/* A quick MPI spends less time in a poll than the wrappers do between two of them. */
static void polls_that_are_shorter_than_the_wrapper_are_a_wait(void)
{
    struct sim sim = sim_start(2);

    sim.polls = true;
    sim.poll_ns = 40;
    sim.poll_gap_ns = 150;
    halo_steps(&sim, STEPS, 1);

    struct findings job = blames(&sim, 1, 0.98);

    sim_free(&sim, &job);
}

/* Every gap is long, so only the time inside the polls is waiting. */
static void polls_between_spells_of_work_wait_for_the_same_start(void)
{
    struct sim sim = sim_start(2);

    sim.polls = true;
    sim.poll_gap_ns = 30 * (int64_t)US;
    halo_steps(&sim, STEPS, 1);

    struct findings job = sim_findings(&sim);

    EXPECT(call_named(&job, "MPI_Testall")->between_polls_ns == 0);
    EXPECT(is_near(job.wait_ns, job.mpi_ns, 0.05) && share(&job, 1) > 0.95);
    sim_free(&sim, &job);
}

static bool is_called_balanced_with_long_gaps(double cpu)
{
    struct sim sim = sim_start(2);

    sim.polls = true;
    sim.poll_gap_ns = MS;
    sim.transfer_ns = 10 * (int64_t)MS;
    halo_steps(&sim, STEPS, NOBODY);
    for (int i = 0; i < sim.size; i++)
        sim.ranks[i]->run.cpu_ns = (int64_t)(cpu * (double)sim.ranks[i]->now_ns);

    struct findings job = sim_findings(&sim);
    const bool is_balanced = job.is_balanced;

    EXPECT(job.naps == !is_balanced);
    sim_free(&sim, &job);
    return is_balanced;
}

static void ranks_that_sleep_between_polls_are_not_called_balanced(void)
{
    EXPECT(is_called_balanced_with_long_gaps(1) && !is_called_balanced_with_long_gaps(0.1));
}

/* The second rank waits in the reduction for longer than it is late for the halo, and the other
 * way round. Neither is an excuse, since all ranks leave the reduction together. */
static void two_causes_in_one_step_are_kept_apart(void)
{
    struct sim sim = sim_start(RANKS);

    for (int step = 0; step < STEPS; step++) {
        work(&sim, SLOW, MS);
        sim_halo(&sim, RING, 1);
        sim_collective(&sim, SIM_ALLREDUCE, 0);
        work(&sim, 2, 3 * (int64_t)MS);
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 2 && job.late[0].rank == 2 && job.late[1].rank == SLOW);
    EXPECT(fabs(share(&job, 2) - 0.75) < 0.03 && fabs(share(&job, SLOW) - 0.25) < 0.03);
    sim_free(&sim, &job);
}

/* The ranks ahead of the slow one run on, and then wait in MPI_Finalize for half of the run. */
static void long_wait_at_the_end_of_a_pipeline_goes_to_the_slow_stage(void)
{
    struct sim sim = sim_start(RANKS);
    uint64_t seed = 1;

    for (int step = 0; step < STEPS; step++)
        for (int rank = 0; rank < RANKS; rank++) {
            sim.ranks[rank]->now_ns +=
                (rank == SLOW ? 2 : 1) * (int64_t)MS + random_between(&seed, 0, 20000);
            if (rank + 1 < RANKS)
                sim_message(&sim, rank, rank + 1);
        }

    struct findings job = blames(&sim, SLOW, 0.95);

    sim_free(&sim, &job);
}

static void rooted_and_scan_collectives_wait_only_for_whom_they_need(void)
{
    for (enum sim_call call = SIM_BCAST; call <= SIM_SCAN; call++) {
        struct sim sim = sim_start(RANKS);

        for (int step = 0; step < STEPS; step++) {
            work(&sim, SLOW, MS);
            sim_collective(&sim, call, SLOW);
        }

        struct findings job = blames(&sim, SLOW, 0.98);
        const struct call_finding *found =
            call_named(&job, call == SIM_SCAN ? "MPI_Scan" : "MPI_Bcast");

        EXPECT(is_near(found->wait_ns, (call == SIM_SCAN ? 2 : 7) * (int64_t)STEPS * MS, 0.03));
        EXPECT(found->size_count == 1 && !found->sizes[0].has_few_samples);
        EXPECT(found->sizes[0].max_bytes == 8 && found->sizes[0].wait_ns == found->wait_ns);
        sim_free(&sim, &job);
    }
}

static void rank_that_writes_a_file_alone_is_a_cause(void)
{
    struct sim sim = sim_start(RANKS);

    for (int step = 0; step < STEPS; step++) {
        work(&sim, NOBODY, 0);
        sim_alone(&sim, 0, SIM_WRITE, STATE_WORKING, MS);
        sim_collective(&sim, SIM_BCAST, 0);
    }

    struct findings job = blames(&sim, 0, 0.95);

    sim_free(&sim, &job);
}

static void ranks_that_take_turns_are_serialized(void)
{
    struct sim sim = sim_start(RANKS);

    for (int turn = 0; turn < 100 * RANKS; turn++) {
        sim.ranks[turn % RANKS]->now_ns += MS;
        sim_message(&sim, turn % RANKS, (turn + 1) % RANKS);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 0 && !job.is_balanced &&
           is_near(job.serialized_ns, sim.wait_ns, 0.05));
    sim_free(&sim, &job);
}

static void slow_transfer_is_no_waiting(void)
{
    struct sim sim = sim_start(RANKS);

    sim.transfer_ns = 3 * (int64_t)MS;
    halo_steps(&sim, STEPS, NOBODY);

    struct findings job = sim_findings(&sim);

    EXPECT(!job.is_balanced && job.largest_loss == LOSS_TRANSFER &&
           job.wait_ns < job.mpi_ns / 100 && is_near(job.transfer_ns, job.mpi_ns, 0.01));
    sim_free(&sim, &job);
}

/* The slow rank's time in MPI is longer than its lateness, but none of it is waiting. */
static void slow_transfer_excuses_no_slow_rank(void)
{
    struct sim sim = sim_start(RANKS);

    sim.transfer_ns = 2300 * (int64_t)US;
    halo_steps(&sim, STEPS / 2, SLOW);

    struct findings job = blames(&sim, SLOW, 0.95);

    sim_free(&sim, &job);
}

/* With few steps, one rank is often last several times by chance, and each time is sampled often.
 */
static void noise_names_nobody(void)
{
    static const int steps[] = {20, 60, 400};
    int named = 0;

    for (uint64_t run = 0; run < 60; run++) {
        struct sim sim = sim_start(run % 2 ? 2 : RANKS);
        uint64_t seed = run;

        for (int step = 0; step < steps[run % 3]; step++) {
            work(&sim, NOBODY, 0);
            add_noise(&sim, &seed, MS);
            sim_halo(&sim, RING, 1);
        }

        struct findings job = sim_findings(&sim);

        named += job.late_count > 0;
        sim_free(&sim, &job);
    }
    EXPECT(named <= 1);
}

static void slow_rank_stands_out_of_noise_and_the_error_is_honest(void)
{
    int outside = 0;

    for (uint64_t seed = 0, run = 0; run < 20; run++) {
        struct sim sim = sim_start(RANKS);

        sim.transfer_ns = 200 * (int64_t)US;
        for (int step = 0; step < STEPS; step++) {
            work(&sim, SLOW, 400 * (int64_t)US);
            add_noise(&sim, &seed, 600 * (int64_t)US);
            sim_halo(&sim, RING, 1);
        }

        struct findings job = sim_findings(&sim);

        EXPECT(job.late_count > 0 && job.late[0].rank == SLOW && share(&job, SLOW) > 0.6);
        EXPECT(job.error_ns > 0 && job.error_ns < job.wait_ns / 20);
        outside += llabs(job.wait_ns - sim.wait_ns) > 2 * job.error_ns;
        sim_free(&sim, &job);
    }
    EXPECT(outside <= 2);
}

static void late_rank_may_change(void)
{
    struct sim sim = sim_start(2);

    halo_steps(&sim, STEPS / 2, 0);
    halo_steps(&sim, STEPS / 2, 1);

    struct findings job = sim_findings(&sim);

    EXPECT(job.late_count == 2 && !job.late[0].is_late_throughout);
    for (size_t i = 0; i < job.slice_count; i++) {
        const struct slice_finding *slice = &job.slices[i];

        EXPECT(slice->start_ns + slice->length_ns > job.wall_ns / 2 || slice->late_rank == 0);
        EXPECT(slice->start_ns < job.wall_ns / 2 || slice->late_rank == 1);
    }
    sim_free(&sim, &job);
}

/* Rank 1 is `late_ns` late in each step, and its clock is 5 us ahead of what the sync found. */
static struct findings on_two_clocks(struct sim *sim, int64_t late_ns)
{
    *sim = sim_start(2);
    sim->transfer_ns = US;
    sim->ranks[1]->host = 1;
    sim->ranks[1]->skew_ns = 5 * (int64_t)US;
    sim->ranks[1]->error_ns = 6 * US;
    for (int step = 0; step < 20000; step++) {
        sim->ranks[0]->now_ns += 20 * (int64_t)US;
        sim->ranks[1]->now_ns += 20 * (int64_t)US + late_ns;
        sim_collective(sim, SIM_ALLREDUCE, 0);
    }
    return sim_findings(sim);
}

static void clocks_error_neither_hides_a_late_rank_nor_makes_one(void)
{
    struct sim sim;
    struct findings job = on_two_clocks(&sim, 50 * (int64_t)US);

    EXPECT(job.late_count == 1 && share(&job, 1) > 0.9 && is_near(job.wait_ns, sim.wait_ns, 0.05));
    sim_free(&sim, &job);
    job = on_two_clocks(&sim, 0);
    EXPECT(job.late_count == 0 && job.caused_ns == 0);
    sim_free(&sim, &job);
}

static enum lateness_reason reason_if(double cpu, double main_cpu, double starved, bool shares)
{
    struct sim sim = sim_start(2);

    halo_steps(&sim, 100, 1);

    struct record_run *run = &sim.ranks[1]->run;
    const double length_ns = (double)sim.ranks[1]->now_ns;

    run->cpu_ns = (int64_t)(cpu * length_ns);
    run->main_cpu_ns = (int64_t)(main_cpu * length_ns);
    run->starved_ns = (int64_t)(starved * length_ns);
    run->cpus[0] = shares ? 1 : 2;

    struct findings job = blames(&sim, 1, 0.95);
    const enum lateness_reason reason = job.late[0].reason;

    EXPECT(strcmp(job.per_rank[1].cpus, shares ? "0" : "1") == 0);
    sim_free(&sim, &job);
    return reason;
}

static void record_without_times_of_threads_still_gives_a_reason(void)
{
    EXPECT(reason_if(1, 1, 0, false) == LATE_FOR_WORK);
    EXPECT(reason_if(0.5, 0.5, 0.5, false) == LATE_FOR_CPU);
    EXPECT(reason_if(0.5, 0.5, 0.5, true) == LATE_FOR_RANKS);
    EXPECT(reason_if(1, 0.5, 0.5, false) == LATE_FOR_THREADS);
    EXPECT(reason_if(0.1, 0.1, 0, false) == LATE_FOR_SLEEP);
}

static void slow_host_is_named(void)
{
    struct sim sim = sim_start(64);
    uint64_t seed = 3;

    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < sim.size; i++) {
            sim.ranks[i]->host = i / 16;
            sim.ranks[i]->now_ns += (i / 16 == 2 ? 2 : 1) * (int64_t)MS;
        }
        add_noise(&sim, &seed, 100 * (int64_t)US);
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.hosts == 4 && job.late_host && strcmp(job.late_host, "node2") == 0);
    sim_free(&sim, &job);
}

/* Both overflow the log of starts, so that the lanes lower their rate. */
static void many_neighbours_do_not_hide_the_cause(void)
{
    int offsets[MAX_SIDES / 2];

    for (int i = 0; i < MAX_SIDES / 2; i++)
        offsets[i] = i + 1;
    for (int count = 13; count <= MAX_SIDES / 2; count += 19) {
        struct sim sim = sim_start(2 * count + 1);

        for (int step = 0; step < 20000 / count; step++) {
            work(&sim, SLOW, 3 * (int64_t)MS);
            sim_halo(&sim, offsets, count);
        }

        struct findings job = blames(&sim, SLOW, 0.95);

        EXPECT(job.instants >= MAX_INSTANTS / 16 && job.instants < MAX_INSTANTS / 2);
        sim_free(&sim, &job);
    }
}

static void master_with_thousands_of_peers_keeps_the_rate_up(void)
{
    struct sim sim = sim_start(3000);

    for (int step = 0; step < 20; step++) {
        sim.ranks[0]->now_ns += 10 * (int64_t)MS;
        for (int worker = 1; worker < sim.size; worker++)
            sim_message(&sim, 0, worker);
    }

    struct findings job = sim_findings(&sim);

    EXPECT(job.instants >= 64 && job.late_count == 1 && share(&job, 0) > 0.9);
    EXPECT(job.peer_count == MAX_LINKS - 1 && job.peers_left_out > 0);
    sim_free(&sim, &job);
}

static void rank_that_is_stuck_shows_with_its_call(void)
{
    struct sim sim = sim_start(RANKS);
    struct findings job;

    halo_steps(&sim, STEPS, SLOW);
    sim.ranks[1]->lane.event.call = SIM_RECV;
    sim.ranks[1]->lane.event.entry_ns = sim.ranks[1]->lane.exit_ns + 1;
    sim.ranks[1]->now_ns += 100 * (int64_t)MS + 1;
    sim_save(&sim);
    /* The last rank's record is missing. */
    EXPECT(wtimep_analyse(&(struct channel){.size = 1}, sim.records, RANKS - 1, false, &job) == 0);
    EXPECT(job.ranks == RANKS && job.present_ranks == RANKS - 1 &&
           !job.per_rank[RANKS - 1].is_present);
    EXPECT(job.open_call_count == 1 && job.open_calls[0].rank == 1);
    EXPECT(job.open_calls[0].for_ns == 100 * (int64_t)MS);
    EXPECT(call_named(&job, "MPI_Recv")->unsplit_ns == 100 * (int64_t)MS);
    EXPECT(job.late_count == 1 && job.late[0].rank == SLOW);
    sim_free(&sim, &job);
}

static struct findings findings_of_first(struct sim *sim, size_t records)
{
    struct findings job;

    EXPECT(wtimep_analyse(&(struct channel){.size = 1}, sim->records, records, false, &job) == 0);
    return job;
}

static void waiting_for_a_rank_without_a_record_is_not_transfer(void)
{
    struct sim sim = sim_start(RANKS);

    for (int step = 0; step < STEPS; step++) {
        work(&sim, RANKS - 1, MS);
        sim.ranks[0]->now_ns += 100 * (int64_t)US;
        sim_collective(&sim, SIM_ALLREDUCE, 0);
    }
    sim_save(&sim);

    struct findings job = findings_of_first(&sim, RANKS - 1);

    EXPECT(job.transfer_ns == 0 && job.unsplit_ns > job.mpi_ns * 8 / 10 && job.late_count == 0);
    sim_free(&sim, &job);
}

static void set_ending(struct sim *sim, int rank, const char *reason)
{
    struct record_process *process = (struct record_process *)sim->records[rank].process;

    snprintf(process->partial, sizeof process->partial, "%s", reason);
}

/* The rank that was late at first is then kept waiting by the other. */
static void victim_of_a_hang_is_not_named_and_the_first_ending_is(void)
{
    struct sim sim = sim_start(3);

    halo_steps(&sim, STEPS, 1);
    sim.ranks[1]->lane.event.call = SIM_RECV;
    sim.ranks[1]->lane.event.entry_ns = sim.ranks[1]->lane.exit_ns + 1;
    sim.ranks[1]->now_ns += 10 * (int64_t)STEPS * MS;
    sim.ranks[2]->now_ns += 9 * (int64_t)STEPS * MS;
    sim_save(&sim);
    set_ending(&sim, 0, PARTIAL_COPY);
    set_ending(&sim, 1, "killed");
    set_ending(&sim, 2, "aborted");

    struct findings job = findings_of_first(&sim, 3);

    EXPECT(job.late_count == 0 && strcmp(job.partial, "aborted") == 0);
    sim_free(&sim, &job);
}

static size_t named_after_one_stall(int64_t stall_ns)
{
    struct sim sim = sim_start(2);

    halo_steps(&sim, 20, NOBODY);
    sim.ranks[1]->now_ns += stall_ns;
    halo_steps(&sim, 20, NOBODY);

    struct findings job = sim_findings(&sim);
    const size_t count = job.late_count;

    sim_free(&sim, &job);
    return count;
}

static void one_stall_names_a_rank_only_if_it_is_longer_than_noise(void)
{
    EXPECT(named_after_one_stall(10 * (int64_t)MS) == 0 &&
           named_after_one_stall(50 * (int64_t)MS) == 1);
}

/* 300 ranks need several stretches. */
static void ranks_together_find_what_one_process_does(void)
{
    static const int grid[] = {1, 20};
    struct sim sim = sim_start(300);
    struct findings spread;

    for (int step = 0; step < 200; step++) {
        work(&sim, SLOW, MS);
        sim_halo(&sim, grid, 2);
    }

    struct findings job = blames(&sim, SLOW, 0.95);

    EXPECT(analyse_spread(&sim, &spread, NULL) == 0);
    EXPECT(spread.wait_ns == job.wait_ns && spread.caused_ns == job.caused_ns);
    EXPECT(spread.late_count == 1 && spread.late[0].caused_ns == job.late[0].caused_ns);
    wtimep_arena_free(spread.arena);
    sim_free(&sim, &job);
}

static void each_level_keeps_one_instant_of_two(void)
{
    uint64_t seed = 7;

    for (int i = 0; i < 10000; i++) {
        const int level = (int)random_between(&seed, 1, MAX_LEVEL);
        const int64_t number = random_between(&seed, 0, MAX_INSTANTS),
                      ns = instant_ns(level, number);
        const int64_t finer = instant_at_level(level, number, level - 1);

        EXPECT(ns / stratum_ns(level) == number && instant_ns(level - 1, finer) == ns);
        EXPECT(instants_before(level, ns) == number &&
               instants_before(level, ns + 1) == number + 1);
        EXPECT(instants_among(level, finer, level - 1) == number);
        EXPECT(instants_among(level, finer + 1, level - 1) == number + 1);
    }
}

int main(void)
{
    RUN(slow_rank_of_a_halo_gets_the_blame_and_not_its_neighbours);
    RUN(polled_waits_count_with_their_gaps);
    RUN(polls_that_are_shorter_than_the_wrapper_are_a_wait);
    RUN(ranks_that_sleep_between_polls_are_not_called_balanced);
    RUN(polls_between_spells_of_work_wait_for_the_same_start);
    RUN(two_causes_in_one_step_are_kept_apart);
    RUN(long_wait_at_the_end_of_a_pipeline_goes_to_the_slow_stage);
    RUN(rooted_and_scan_collectives_wait_only_for_whom_they_need);
    RUN(rank_that_writes_a_file_alone_is_a_cause);
    RUN(ranks_that_take_turns_are_serialized);
    RUN(slow_transfer_is_no_waiting);
    RUN(slow_transfer_excuses_no_slow_rank);
    RUN(noise_names_nobody);
    RUN(slow_rank_stands_out_of_noise_and_the_error_is_honest);
    RUN(late_rank_may_change);
    RUN(clocks_error_neither_hides_a_late_rank_nor_makes_one);
    RUN(record_without_times_of_threads_still_gives_a_reason);
    RUN(slow_host_is_named);
    RUN(many_neighbours_do_not_hide_the_cause);
    RUN(master_with_thousands_of_peers_keeps_the_rate_up);
    RUN(rank_that_is_stuck_shows_with_its_call);
    RUN(waiting_for_a_rank_without_a_record_is_not_transfer);
    RUN(victim_of_a_hang_is_not_named_and_the_first_ending_is);
    RUN(one_stall_names_a_rank_only_if_it_is_longer_than_noise);
    RUN(ranks_together_find_what_one_process_does);
    RUN(each_level_keeps_one_instant_of_two);
    return expect_finish();
}
