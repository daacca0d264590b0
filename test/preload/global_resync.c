/* Usage: global_resync TRIES CASE...
 *
 * A program that knows nothing of wtime, on clocks that skew.c moves 100 s apart at each leap. Only
 * a resync can bring them together again. For each case it leaps, makes that case's MPI
 * calls, and compares the clocks. A busy machine may miss a resync, so it has several tries. Rank 0
 * prints the attribute, and for each case "kept" or "lost". */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void skew_leap(void);

enum { THREADS = 2, QUICK_CALLS = 20, MAX_RANKS = 8 };

static int rank, size;
static MPI_Comm duplicates[THREADS], reordered;

static void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void *reduce_on(void *comm)
{
    int word = 0;

    MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_SUM, *(MPI_Comm *)comm);
    return NULL;
}

static void duplicate(void)
{
    reduce_on(&duplicates[0]);
}

static void gather_reordered(void)
{
    int ranks[MAX_RANKS];

    MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, reordered);
}

static void broadcast(void)
{
    int word = 0;

    MPI_Bcast(&word, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

static void exchange(void)
{
    MPI_Sendrecv(NULL, 0, MPI_INT, (rank + 1) % size, 0, NULL, 0, MPI_INT, (rank + size - 1) % size,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange_and_wait(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];

    MPI_Irecv(NULL, 0, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(NULL, 0, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

static void barrier_of_one(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

/* Calls in quick succession, and then one after 1000 s. */
static void change_pace(void)
{
    for (int i = 0; i < QUICK_CALLS; i++)
        barrier();
    skew_leap();
    barrier();
}

static void threads(void)
{
    pthread_t ids[THREADS];

    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&ids[i], NULL, reduce_on, &duplicates[i]) != 0)
            abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

/* The time is read first, so a resync at the end of the reduction cannot help this comparison. */
static bool clocks_agree(void)
{
    const double now = MPI_Wtime();
    double latest[2] = {now, -now};
    MPI_Request request;

    MPI_Iallreduce(MPI_IN_PLACE, latest, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return latest[0] + latest[1] < 50;
}

static void run(const char *name, long tries)
{
    static const struct {
        const char *name;
        void (*call)(void);
    } cases[] = {
        {"barrier", barrier},     {"duplicate", duplicate},       {"reordered", gather_reordered},
        {"broadcast", broadcast}, {"pace", change_pace},          {"threads", threads},
        {"sendrecv", exchange},   {"waitall", exchange_and_wait}, {"subset", barrier_of_one}};
    bool is_kept = false;

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        while (strcmp(name, cases[i].name) == 0 && !is_kept && tries-- > 0) {
            skew_leap();
            cases[i].call();
            is_kept = clocks_agree();
        }
    }
    if (rank == 0)
        printf("%s %s\n", name, is_kept ? "kept" : "lost");
}

/* It makes no MPI call that could give a chance, so rank 1 judges by itself: a leap is 1000 s on
 * rank 0, and 900 s on its own clock. */
static void run_alone(long tries)
{
    const double began = MPI_Wtime();

    for (long i = 0; i < tries; i++)
        skew_leap();
    if (rank == 1)
        printf("alone %s\n", MPI_Wtime() - began > 950.0 * (double)tries ? "kept" : "lost");
}

int main(int argc, char **argv)
{
    int provided, found, *is_global;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, &is_global, &found);
    if (provided != MPI_THREAD_MULTIPLE || size > MAX_RANKS || !found || argc < 3)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (rank == 0)
        printf("attribute %d\n", *is_global);
    if (strcmp(argv[2], "alone") == 0) {
        run_alone(strtol(argv[1], NULL, 10));
        return MPI_Finalize();
    }
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &duplicates[i]);
    MPI_Comm_split(MPI_COMM_WORLD, 0, size - rank, &reordered);
    for (int i = 2; i < argc; i++)
        run(argv[i], strtol(argv[1], NULL, 10));
    return MPI_Finalize();
}
