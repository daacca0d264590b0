/* libwtime-mpi on any number of ranks. Rank 0 has the real clock, and the others may have one that
 * skew.c has changed. A test passes if it does on all ranks, and rank 0 reports it. */
#include "private_config.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <wtime/mpi.h>

#include "expect.h"
#include "skew.h"

#define RUN_ON_ALL(test)                                                                           \
    (current_test = (test), rank == 0 ? expect_run(run_on_all, #test) : run_on_all())

enum { READING_ERROR_NS = 1000 }; /* the whole bound of a rank that has rank 0's clock */

static const wtime_span BRIEF = {10000000};
static int rank, size;
static wtime_mpi_clock *world;

static void (*current_test)(void);

static void run_on_all(void)
{
    expect_case_failed = 0;
    current_test();
    MPI_Allreduce(MPI_IN_PLACE, &expect_case_failed, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

static bool same_on_all(int64_t value)
{
    int64_t most[2] = {value, ~value};

    MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return most[0] == ~most[1];
}

static wtime_mpi_clock_info info_of(const wtime_mpi_clock *clock)
{
    wtime_mpi_clock_info info;

    wtime_mpi_info(clock, &info, sizeof info);
    return info;
}

/* `began` is when the clock's last measurement did. However busy the machine is, no round trip took
 * longer than the time since then, and the bound is a few round trips at most. */
static void expect_true_time(const wtime_mpi_clock *clock, wtime_instant began)
{
    const int64_t before_ns = skew_undo(wtime_now_reference().ns);
    const int64_t global_ns = wtime_mpi_now(clock).ns;
    const int64_t after_ns = skew_undo(wtime_now_reference().ns);
    const int64_t bound_ns = wtime_mpi_bound(clock).ns;

    EXPECT(before_ns - bound_ns <= global_ns && global_ns <= after_ns + bound_ns);
    EXPECT(bound_ns < 8 * wtime_diff(began, wtime_now()).ns + READING_ERROR_NS);
    EXPECT(skew_shift_ns != 0 || bound_ns == READING_ERROR_NS);
}

static void global_time_is_within_its_bound(void)
{
    const wtime_instant began = wtime_now();

    if (!EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &world) == MPI_SUCCESS))
        MPI_Abort(MPI_COMM_WORLD, 1);
    expect_true_time(world, began);
}

static void ranks_share_a_model_just_when_they_share_a_clock(void)
{
    const wtime_mpi_clock_info info = info_of(world);
    int64_t mine[2] = {skew_shift_ns, info.model.offset.ns}, all[16][2];
    int group_size = 0, leader = -1;

    MPI_Allgather(mine, 2, MPI_INT64_T, all, 2, MPI_INT64_T, MPI_COMM_WORLD);
    for (int other = size - 1; other >= 0; other--) {
        EXPECT((all[other][0] == mine[0]) == (all[other][1] == mine[1]));
        group_size += all[other][0] == mine[0];
        leader = all[other][0] == mine[0] ? other : leader;
    }
    EXPECT(info.sharers == group_size && info.leader == leader);
    EXPECT((info.clocks == 1) == (group_size == size));
    if (leader == 0)
        EXPECT(info.model.offset.ns == 0 && info.model.drift == 0 && info.model.error.ns == 0);
}

static atomic_int is_over, wrong_reads;
static _Atomic int64_t latest_ns;

static void *keep_reading(void *unused)
{
    for (unsigned reads = 1; !is_over; reads++) {
        int64_t seen_ns = latest_ns;
        const int64_t ns = wtime_mpi_now(world).ns;

        wrong_reads += ns < seen_ns || wtime_mpi_bound(world).ns <= 0;
        atomic_compare_exchange_strong(&latest_ns, &seen_ns, ns);
        if (reads % 64 == 0)
            sched_yield();
    }
    return unused;
}

static void resync_never_turns_time_back_for_any_thread(void)
{
    const wtime_instant began = wtime_now();
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        EXPECT(pthread_create(&threads[i], NULL, keep_reading, NULL) == 0);
    for (int i = 0; i < 3; i++)
        EXPECT(wtime_mpi_resync(world, BRIEF) == MPI_SUCCESS);
    is_over = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    EXPECT(wrong_reads == 0);
    expect_true_time(world, began);
}

static void no_rank_leaves_before_the_agreed_start(void)
{
    for (int i = 0; i < 5; i++) {
        const wtime_instant entered = wtime_mpi_now(world);
        wtime_instant start = {0};

        EXPECT(wtime_mpi_start(world, &start, NULL) == MPI_SUCCESS);
        EXPECT(wtime_mpi_now(world).ns >= start.ns && start.ns > entered.ns);
        EXPECT(same_on_all(start.ns));
    }
}

/* The library calls these; we reach the real ones by their other names. */
static long reduction_delay_ns;
static int sends_until_failure = -1, sends_until_stop = -1;
static bool is_cut_off, fakes_boot_id;
static int node_splits;

int PMPI_Iallreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                    MPI_Comm comm, MPI_Request *request)
{
    if (reduction_delay_ns)
        nanosleep(&(struct timespec){0, reduction_delay_ns}, NULL);
    if (fakes_boot_id) /* which is what a sync reduces first */
        *(int64_t *)to = INT64_MAX;
    fakes_boot_id = false;
    return MPI_Iallreduce(from, to, count, type, op, comm, request);
}

int PMPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part)
{
    node_splits++;
    return MPI_Comm_split(comm, type == MPI_COMM_TYPE_SHARED && info == MPI_INFO_NULL && rank >= 2,
                          key, part);
}

/* Rank 0 plays a rank that a debugger holds, until the last rank has given up waiting for it. */
enum { STOPPED_TAG = 1, GAVE_UP_TAG };

static void stop_for_a_while(void)
{
    MPI_Send(NULL, 0, MPI_INT, size - 1, STOPPED_TAG, MPI_COMM_WORLD);
    MPI_Recv(NULL, 0, MPI_INT, size - 1, GAVE_UP_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int PMPI_Isend(const void *bytes, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    if (is_cut_off || (sends_until_failure >= 0 && sends_until_failure-- == 0))
        return MPI_ERR_BUFFER;
    if (sends_until_stop >= 0 && sends_until_stop-- == 0)
        stop_for_a_while();
    return MPI_Isend(bytes, count, type, to, tag, comm, request);
}

static void ranks_on_different_nodes_never_share_a_model(void)
{
    wtime_mpi_clock *fresh;

    fakes_boot_id = true;
    node_splits = 0;
    EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &fresh) == MPI_SUCCESS);
    EXPECT(node_splits == 1 && (info_of(fresh).leader >= 2) == (rank >= 2));
    wtime_mpi_free(&fresh);
}

/* Every rank's reduction takes a millisecond, which is more than the first lead time. So the rank
 * that arrives last misses the first start, and the lead time has to grow past that millisecond. */
static void late_rank_is_told_and_the_lead_time_grows_to_fit(void)
{
    enum { DELAY_NS = 1000000, STARTS = 8 };
    wtime_mpi_clock *fresh;

    EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &fresh) == MPI_SUCCESS);
    for (int i = 0; i < STARTS; i++) {
        int64_t most[2] = {wtime_mpi_now(fresh).ns, 0}; /* the last arrival, and who missed */
        wtime_instant start = {0};
        int missed = 0;

        reduction_delay_ns = DELAY_NS;
        EXPECT(wtime_mpi_start(fresh, &start, &missed) == MPI_SUCCESS);
        reduction_delay_ns = 0;
        most[1] = missed;
        MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
        if (i == 0)
            EXPECT(most[1] == 1);
        if (i == STARTS - 1)
            EXPECT(start.ns - most[0] > DELAY_NS);
    }
    wtime_mpi_free(&fresh);
}

static void stats_name_the_extremes_and_do_not_overflow(void)
{
    wtime_mpi_stats stats;
    wtime_span makespan;

    EXPECT(wtime_mpi_span_stats(world, (wtime_span){INT64_MAX - 2L * rank}, &stats) == MPI_SUCCESS);
    EXPECT(stats.max.ns == INT64_MAX && stats.max_rank == 0);
    EXPECT(stats.min.ns == INT64_MAX - 2L * (size - 1) && stats.min_rank == size - 1);
    EXPECT(stats.mean.ns == INT64_MAX - (size - 1));
    EXPECT(wtime_mpi_span_stats(world, (wtime_span){INT64_MIN}, &stats) == MPI_SUCCESS);
    EXPECT(stats.mean.ns == INT64_MIN && stats.min_rank == 0 && stats.max_rank == 0);
    EXPECT(wtime_mpi_makespan(world, (wtime_instant){100 + rank}, (wtime_instant){200 + 10L * rank},
                              &makespan) == MPI_SUCCESS);
    EXPECT(makespan.ns == 100 + 10L * (size - 1));
}

static void bad_argument_on_one_rank_is_an_error_on_all(void)
{
    const bool is_wrong = rank == size - 1;
    const wtime_span budget = {is_wrong ? -1 : BRIEF.ns};
    wtime_mpi_clock *clock = NULL;
    wtime_mpi_stats stats;

    EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, budget, &clock) == MPI_ERR_ARG && !clock);
    EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, is_wrong ? NULL : &clock) == MPI_ERR_ARG);
    EXPECT(wtime_mpi_resync(world, budget) == MPI_ERR_ARG);
    EXPECT(wtime_mpi_span_stats(world, BRIEF, is_wrong ? NULL : &stats) == MPI_ERR_ARG);
    EXPECT(wtime_mpi_start(NULL, NULL, NULL) == MPI_ERR_ARG);
    EXPECT(wtime_mpi_free(&clock) == MPI_SUCCESS);
}

static void any_intracommunicator_works_and_no_other(void)
{
    wtime_mpi_clock *clock;
    MPI_Comm half, both;

    EXPECT(wtime_mpi_sync(MPI_COMM_NULL, BRIEF, &clock) == MPI_ERR_COMM && !clock);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    if (size > 1) {
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 0, &both);
        EXPECT(wtime_mpi_sync(both, BRIEF, &clock) == MPI_ERR_COMM);
        MPI_Comm_free(&both);
    }
    EXPECT(wtime_mpi_sync(half, BRIEF, &clock) == MPI_SUCCESS);
    MPI_Comm_free(&half);
    EXPECT(rank > 1 || info_of(clock).model.offset.ns == 0);
    EXPECT(wtime_mpi_resync(clock, BRIEF) == MPI_SUCCESS);
    EXPECT(wtime_mpi_free(&clock) == MPI_SUCCESS && !clock);
}

static void users_pending_receive_catches_nothing_of_ours(void)
{
    MPI_Request request;
    int word = 0;

    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    EXPECT(wtime_mpi_resync(world, BRIEF) == MPI_SUCCESS);
    MPI_Send(&size, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(word == size);
}

static void expect_failed_resync(void)
{
    const wtime_sync_model before = info_of(world).model;
    const int error = wtime_mpi_resync(world, BRIEF);

    sends_until_failure = -1;
    is_cut_off = false;
    EXPECT(same_on_all(error) && error != MPI_SUCCESS);
    EXPECT(info_of(world).model.epoch.ns == before.epoch.ns);
}

static void failed_send_on_one_rank_keeps_the_clock_on_all(void)
{
    const wtime_instant began = wtime_now();

    sends_until_failure = rank == 1 ? 3 : -1;
    expect_failed_resync();
    EXPECT(wtime_mpi_resync(world, BRIEF) == MPI_SUCCESS);
    expect_true_time(world, began);
}

/* So as not to wait out the time limit, the clock leaps at every poll. */
enum { LEAP_NS = 100000000 };
static bool time_flies, watches_rank_0;
static int64_t silent_ns; /* that flew by before the warning */
static char warning[200]; /* the first thing that was written to standard error meanwhile */

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (descriptor == STDERR_FILENO && silent_ns && !*warning)
        snprintf(warning, sizeof warning, "%.*s", (int)size, (const char *)bytes);
    return writev(descriptor, &(struct iovec){(void *)bytes, size}, 1);
}

int PMPI_Test(MPI_Request *request, int *done, MPI_Status *status)
{
    int is_stopped = 0;

    if (watches_rank_0)
        MPI_Iprobe(0, STOPPED_TAG, MPI_COMM_WORLD, &is_stopped, MPI_STATUS_IGNORE);
    if (is_stopped) {
        /* The library takes a longer leap between two of its looks for a stop of its own. */
        skew_shift_ns += LEAP_NS / 50;
        silent_ns += *warning ? 0 : LEAP_NS / 50;
    }
    if (time_flies)
        skew_shift_ns += LEAP_NS;
    return MPI_Test(request, done, status);
}

int PMPI_Cancel(MPI_Request *request)
{
    if (watches_rank_0) {
        MPI_Recv(NULL, 0, MPI_INT, 0, STOPPED_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 0, GAVE_UP_TAG, MPI_COMM_WORLD);
    }
    watches_rank_0 = false;
    return MPI_Cancel(request);
}

/* Rank 0's held message is sent after the timeout, and would spoil a retry that received it. */
static void stopped_rank_is_reported_within_10_s_and_fails_nothing(void)
{
    const wtime_instant began = wtime_now();
    wtime_mpi_clock *fresh;

    sends_until_stop = rank == 0 ? 8 : -1;
    watches_rank_0 = rank == size - 1;
    if (EXPECT(wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &fresh) == MPI_SUCCESS))
        expect_true_time(fresh, began);
    if (rank == size - 1) {
        EXPECT(strstr(warning, "stopped, as by a debugger"));
        EXPECT(silent_ns > INT64_C(1000000000) && silent_ns < INT64_C(10000000000));
    }
    wtime_mpi_free(&fresh);
}

static void rank_that_is_cut_off_hangs_nobody(void)
{
    is_cut_off = rank == 1;
    time_flies = true;
    expect_failed_resync();
    time_flies = false;
}

static bool works_as_it_should_after_finalize(void)
{
    const wtime_instant before = wtime_mpi_now(world);
    wtime_mpi_clock *clock;

    MPI_Finalize();
    return wtime_mpi_now(world).ns >= before.ns &&
           wtime_mpi_resync(world, BRIEF) == MPI_ERR_OTHER &&
           wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &clock) == MPI_ERR_OTHER &&
           wtime_mpi_free(&world) == MPI_SUCCESS;
}

int main(int argc, char **argv)
{
    int provided;

    if (wtime_mpi_sync(MPI_COMM_WORLD, BRIEF, &world) != MPI_ERR_OTHER)
        return 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    RUN_ON_ALL(global_time_is_within_its_bound);
    RUN_ON_ALL(ranks_share_a_model_just_when_they_share_a_clock);
    RUN_ON_ALL(ranks_on_different_nodes_never_share_a_model);
    RUN_ON_ALL(resync_never_turns_time_back_for_any_thread);
    RUN_ON_ALL(no_rank_leaves_before_the_agreed_start);
    RUN_ON_ALL(late_rank_is_told_and_the_lead_time_grows_to_fit);
    RUN_ON_ALL(stats_name_the_extremes_and_do_not_overflow);
    RUN_ON_ALL(bad_argument_on_one_rank_is_an_error_on_all);
    RUN_ON_ALL(any_intracommunicator_works_and_no_other);
    RUN_ON_ALL(users_pending_receive_catches_nothing_of_ours);
    if (!same_on_all(skew_shift_ns)) {
        RUN_ON_ALL(failed_send_on_one_rank_keeps_the_clock_on_all);
        RUN_ON_ALL(stopped_rank_is_reported_within_10_s_and_fails_nothing);
        RUN_ON_ALL(rank_that_is_cut_off_hangs_nobody);
    }
    return !works_as_it_should_after_finalize();
}
