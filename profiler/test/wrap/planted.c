/* An unmodified MPI program on three ranks, of which the last is late for one call after another.
 * Its argument names the family of calls. Rank 0 prints each function in which ranks have to wait,
 * and how many of them, for report.py to hold against the report. */
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows only the plainest use of requests */

enum { DELAY_US = 80000, LATE = 2, RANKS = 3 };

#define WORLD MPI_COMM_WORLD

static int rank, word, words[2 * RANKS], more[2 * RANKS];
static MPI_Comm aside;
static MPI_Request requests[2];
static MPI_Status statuses[2];

/* The delay starts only when the others have said that they are about to enter. */
static void late_for(const char *function, int waiters)
{
    if (rank == 0)
        printf("planted %s %d\n", function, waiters);
    MPI_Barrier(aside);
    if (rank != LATE) {
        MPI_Send(NULL, 0, MPI_INT, LATE, 0, aside);
        return;
    }
    for (int other = 0; other < LATE; other++)
        MPI_Recv(NULL, 0, MPI_INT, other, 0, aside, MPI_STATUS_IGNORE);
    usleep(DELAY_US);
}

/* The late rank sends to both others, and they get that by `receiving`. */
#define RECEIVED(function, receiving)                                                              \
    do {                                                                                           \
        late_for(#function, 2);                                                                    \
        for (int other = 0; rank == LATE && other < LATE; other++)                                 \
            MPI_Send(&word, 1, MPI_INT, other, 7, WORLD);                                          \
        if (rank != LATE) {                                                                        \
            receiving;                                                                             \
        }                                                                                          \
    } while (0)

#define RECEIVE(source, tag) MPI_Recv(&word, 1, MPI_INT, source, tag, WORLD, statuses)
#define POST MPI_Irecv(&word, 1, MPI_INT, LATE, 7, WORLD, requests)
#define POLL(call) for (int done = 0; (call), !done;)

static void *wait_in_thread(void *unused)
{
    MPI_Waitsome(1, requests, &word, words, statuses);
    return unused;
}

static void messages(void)
{
    MPI_Message message;
    pthread_t thread;

    RECEIVED(MPI_Recv, RECEIVE(LATE, 7));
    RECEIVED(MPI_Wait, POST; MPI_Wait(requests, statuses));
    RECEIVED(MPI_Test, POST; POLL(MPI_Test(requests, &done, statuses)));
    RECEIVED(
        MPI_Iprobe, POLL(MPI_Iprobe(LATE, 7, WORLD, &done, statuses)) {} RECEIVE(LATE, 7));
    RECEIVED(MPI_Mprobe, MPI_Mprobe(LATE, 7, WORLD, &message, statuses);
             MPI_Mrecv(&word, 1, MPI_INT, &message, statuses));
    RECEIVED(MPI_Waitall, MPI_Recv_init(&word, 1, MPI_INT, LATE, 7, WORLD, requests);
             MPI_Start(requests); MPI_Waitall(1, requests, statuses); MPI_Request_free(requests));
    RECEIVED(MPI_Waitsome, POST; pthread_create(&thread, NULL, wait_in_thread, NULL);
             pthread_join(thread, NULL));
    RECEIVED(MPI_Recv, RECEIVE(MPI_ANY_SOURCE, MPI_ANY_TAG));
    late_for("MPI_Ssend", 2);
    for (int other = 0; rank == LATE && other < LATE; other++)
        RECEIVE(MPI_ANY_SOURCE, 7);
    if (rank != LATE)
        MPI_Ssend(&word, 1, MPI_INT, LATE, 7, WORLD);
    /* Rank 1 waits for rank 0, which is only the messenger. */
    late_for("MPI_Probe", 2);
    if (rank != LATE) {
        MPI_Probe((rank + LATE) % RANKS, 7, WORLD, statuses);
        RECEIVE((rank + LATE) % RANKS, 7);
    }
    if (rank != 1)
        MPI_Send(&word, 1, MPI_INT, (rank + 1) % RANKS, 7, WORLD);
}

#define POST_ANY(request) MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, request)

/* Takes TAKEN messages of the peer's in every way that is not a plain receive. */
enum { TAKEN = 9 };
static void receive_irregularly(int peer)
{
    MPI_Request pair[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Message message;
    int index, count;

    MPI_Recv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE);
    POST_ANY(&pair[1]);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    POST_ANY(&pair[1]);
    MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
    POST_ANY(&pair[1]);
    for (count = 0; !count;)
        MPI_Testsome(2, pair, &count, words, statuses);
    MPI_Mprobe(peer, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&word, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Recv_init(&word, 1, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, pair);
    for (int i = 0; i < 2; i++) {
        MPI_Start(pair);
        MPI_Wait(pair, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(pair);
    /* This comes too late to cancel anything. */
    MPI_Irecv(&word, 1, MPI_INT, peer, 7, WORLD, pair);
    POLL(MPI_Request_get_status(pair[0], &done, statuses));
    MPI_Cancel(pair);
    MPI_Wait(pair, MPI_STATUS_IGNORE);
    MPI_Recv(&word, 0, MPI_INT, peer, 7, WORLD, MPI_STATUS_IGNORE); /* which is truncated */
}

/* After all of that, a count that is too low hides a late sender, and one that is too high a late
 * receiver. Rank 1 takes no part. */
static void irregular(void)
{
    const int peer = rank == 1 ? MPI_PROC_NULL : LATE - rank;
    MPI_Request standing[2], cancelled;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Irecv(&word, 1, MPI_INT, peer, 7, WORLD, &cancelled);
    MPI_Cancel(&cancelled);
    MPI_Wait(&cancelled, MPI_STATUS_IGNORE);
    POST_ANY(&cancelled);
    MPI_Cancel(&cancelled);
    MPI_Wait(&cancelled, MPI_STATUS_IGNORE);
    MPI_Barrier(aside);
    for (int i = 0; i < TAKEN; i++)
        MPI_Send(&rank, 1, MPI_INT, peer, 7, WORLD);
    if (rank != 1)
        receive_irregularly(peer);
    MPI_Barrier(aside);
    MPI_Irecv(more, 1, MPI_INT, peer, 20, WORLD, &standing[0]);
    MPI_Isend(&rank, 1, MPI_INT, peer, 33, WORLD, &standing[1]);
    MPI_Wait(&standing[1], MPI_STATUS_IGNORE);
    late_for("MPI_Recv", 1);
    if (rank == LATE)
        MPI_Send(&word, 1, MPI_INT, peer, 7, WORLD);
    else
        RECEIVE(peer, 7);
    late_for("MPI_Ssend", 1);
    if (rank == LATE)
        RECEIVE(peer, 7);
    else
        MPI_Ssend(&word, 1, MPI_INT, peer, 7, WORLD);
    RECEIVE(peer, 33);
    MPI_Send(&word, 1, MPI_INT, peer, 20, WORLD);
    MPI_Wait(&standing[0], MPI_STATUS_IGNORE);
    RECEIVED(MPI_Testall, POST; POLL(MPI_Testall(1, requests, &done, statuses)) sched_yield());
#if MPI_VERSION >= 4
    if (rank == LATE)
        MPI_Psend_init(words, 2, 1, MPI_INT, peer, 7, WORLD, MPI_INFO_NULL, requests);
    if (rank == 0)
        MPI_Precv_init(words, 2, 1, MPI_INT, peer, 7, WORLD, MPI_INFO_NULL, requests);
    if (rank != 1)
        MPI_Start(requests);
    late_for("MPI_Waitall", 1);
    if (rank == LATE)
        MPI_Pready_range(0, 1, requests[0]);
    if (rank != 1) {
        MPI_Waitall(1, requests, statuses);
        MPI_Request_free(requests);
    }
#endif
}

#define LATE_IN(function, waiters, ...) (late_for(#function, waiters), function(__VA_ARGS__))

static void collectives(void)
{
    const int length = RANKS, is_periodic = 0;
    MPI_Comm reversed, line, half, both;

    LATE_IN(MPI_Comm_split, 2, WORLD, 0, -rank, &reversed);
    LATE_IN(MPI_Bcast, 2, &word, 1, MPI_INT, 0, reversed);
    LATE_IN(MPI_Gather, 1, &word, 1, MPI_INT, words, 1, MPI_INT, 0, WORLD);
    LATE_IN(MPI_Scan, 2, &word, words, 1, MPI_INT, MPI_MAX, reversed);
    late_for("MPI_Wait", 2);
    MPI_Iallreduce(&word, words, 1, MPI_INT, MPI_MAX, reversed, requests);
    MPI_Wait(requests, statuses);
    LATE_IN(MPI_Cart_create, 2, WORLD, 1, &length, &is_periodic, 0, &line);
    LATE_IN(MPI_Neighbor_allgather, 1, &word, 1, MPI_INT, words, 1, MPI_INT, line);
    late_for("MPI_Waitall", 1);
    MPI_Ineighbor_alltoall(more, 1, MPI_INT, words, 1, MPI_INT, line, requests);
    MPI_Waitall(1, requests, statuses);
    MPI_Comm_split(WORLD, rank == LATE, 0, &half);
    LATE_IN(MPI_Intercomm_create, 2, half, 0, WORLD, rank == LATE ? 0 : LATE, 0, &both);
    LATE_IN(MPI_Allreduce, 2, &word, words, 1, MPI_INT, MPI_MAX, both);
#if MPI_VERSION >= 4
    MPI_Alltoall_init(more, 1, MPI_INT, words, 1, MPI_INT, WORLD, MPI_INFO_NULL, requests);
    late_for("MPI_Waitany", 2);
    MPI_Start(requests);
    MPI_Waitany(1, requests, &word, statuses);
    MPI_Request_free(requests);
#endif
    late_for("MPI_Finalize", 2);
}

static void windows_and_files(void)
{
    const int late = LATE;
    MPI_Group world, only_late, others;
    MPI_Win window;
    MPI_File file;
    int *base;

    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &late, &only_late);
    MPI_Group_excl(world, 1, &late, &others);
    LATE_IN(MPI_Win_allocate, 2, sizeof word, sizeof word, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&word, 1, MPI_INT, (rank + 1) % RANKS, 0, 1, MPI_INT, window);
    LATE_IN(MPI_Win_fence, 2, MPI_MODE_NOSUCCEED, window);
    late_for("MPI_Win_wait", 2);
    if (rank == LATE) {
        MPI_Win_start(others, 0, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(only_late, 0, window);
        MPI_Win_wait(window);
    }
    LATE_IN(MPI_Win_free, 2, &window);
    LATE_IN(MPI_File_open, 2, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
            &file);
    LATE_IN(MPI_File_set_size, 2, file, 64);
    MPI_File_close(&file);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &word);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_dup(WORLD, &aside);
    if (strcmp(argv[1], "messages") == 0)
        messages();
    else if (strcmp(argv[1], "irregular") == 0)
        irregular();
    else if (strcmp(argv[1], "collectives") == 0)
        collectives();
    else
        windows_and_files();
    return MPI_Finalize();
}
