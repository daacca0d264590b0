/* An unmodified MPI program. Its argument names what it does, and
 * report.py knows what each report has to say. The last rank is the late one. */
#define _GNU_SOURCE
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wtime/profile.h>

enum { DELAY_US = 200000, MAX_RANKS = 64, BLOCK = 100, THREADS = 2, THREAD_CALLS = 40 };

static int rank, size;
static char from[MAX_RANKS * BLOCK * 8], to[MAX_RANKS * BLOCK * 8];

/* The delay starts only when all the others have said that they are about to enter. */
static void be_late(void)
{
    if (rank != size - 1) {
        MPI_Send(NULL, 0, MPI_INT, size - 1, 0, MPI_COMM_WORLD);
        return;
    }
    for (int other = 0; other < size - 1; other++)
        MPI_Recv(NULL, 0, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(DELAY_US);
}

/* The delay is found on a communicator whose ranks are in another order, and that is then freed. */
static void planted(void)
{
    MPI_Comm reversed;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    {
        WTIME_REGION("solve");

        be_late();
        MPI_Allreduce(from, to, 128, MPI_DOUBLE, MPI_SUM, reversed);
    }
    MPI_Allreduce(from, to, 1, MPI_DOUBLE, MPI_SUM, reversed);
    MPI_Comm_free(&reversed);
}

/* Every blocking collective once, with 400 bytes for each rank. Where MPI ignores an argument, that
 * is null, as it may be. */
static void every_collective(void)
{
    const MPI_Comm world = MPI_COMM_WORLD;
    const MPI_Datatype type = MPI_INT, none = MPI_DATATYPE_NULL;
    const MPI_Datatype at_root = rank ? none : type, elsewhere = rank ? type : none;
    int counts[MAX_RANKS], offsets[MAX_RANKS], byte_offsets[MAX_RANKS], is_periodic = 1;
    const int *root_counts = rank ? NULL : counts;
    MPI_Aint wide_offsets[2] = {0, sizeof(int[BLOCK])};
    MPI_Datatype types[MAX_RANKS];
    MPI_Comm ring;

    for (int i = 0; i < MAX_RANKS; i++)
        counts[i] = BLOCK, offsets[i] = i * BLOCK, byte_offsets[i] = i * BLOCK * 4, types[i] = type;
    MPI_Bcast(to, BLOCK, type, 0, world);
    MPI_Reduce(from, to, BLOCK, type, MPI_SUM, 0, world);
    MPI_Allreduce(MPI_IN_PLACE, to, BLOCK, type, MPI_SUM, world);
    MPI_Scan(from, to, BLOCK, type, MPI_SUM, world);
    MPI_Exscan(from, to, BLOCK, type, MPI_SUM, world);
    MPI_Reduce_scatter_block(from, to, BLOCK, type, MPI_SUM, world);
    MPI_Reduce_scatter(from, to, counts, type, MPI_SUM, world);
    MPI_Gather(rank ? from : MPI_IN_PLACE, BLOCK, elsewhere, to, BLOCK, at_root, 0, world);
    MPI_Gatherv(rank ? from : MPI_IN_PLACE, BLOCK, elsewhere, to, root_counts, offsets, at_root, 0,
                world);
    MPI_Scatter(from, BLOCK, at_root, rank ? to : MPI_IN_PLACE, BLOCK, elsewhere, 0, world);
    MPI_Scatterv(from, root_counts, offsets, at_root, rank ? to : MPI_IN_PLACE, BLOCK, elsewhere, 0,
                 world);
    MPI_Allgather(MPI_IN_PLACE, 7, none, to, BLOCK, type, world);
    MPI_Allgatherv(MPI_IN_PLACE, 7, none, to, counts, offsets, type, world);
    MPI_Alltoall(from, BLOCK, type, to, BLOCK, type, world);
    MPI_Alltoallv(from, counts, offsets, type, to, counts, offsets, type, world);
    MPI_Alltoallw(from, counts, byte_offsets, types, to, counts, byte_offsets, types, world);
    MPI_Cart_create(world, 1, &size, &is_periodic, 0, &ring);
    MPI_Neighbor_allgather(from, BLOCK, type, to, BLOCK, type, ring);
    MPI_Neighbor_allgatherv(from, BLOCK, type, to, counts, offsets, type, ring);
    MPI_Neighbor_alltoall(from, BLOCK, type, to, BLOCK, type, ring);
    MPI_Neighbor_alltoallv(from, counts, offsets, type, to, counts, offsets, type, ring);
    MPI_Neighbor_alltoallw(from, counts, wide_offsets, types, to, counts, wide_offsets, types,
                           ring);
#if MPI_VERSION >= 4
    MPI_Bcast_c(to, BLOCK, type, 0, world);
#endif
}

/* MPI may give a new type the handle of one that was freed. */
static void types(void)
{
    for (int length = 1; length <= 4; length *= 4) {
        MPI_Datatype type;

        MPI_Type_contiguous(length, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Bcast(to, 1, type, 0, MPI_COMM_WORLD);
        MPI_Type_free(&type);
    }
}

static void *reduce_often(void *comm)
{
    for (int i = 0, sum; i < THREAD_CALLS; i++)
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, *(MPI_Comm *)comm);
    return NULL;
}

static void threads(void)
{
    pthread_t thread[THREADS];
    MPI_Comm comms[THREADS];

    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread[i], NULL, reduce_often, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(thread[i], NULL);
}

/* Only the copy returns errors, so any that were raised elsewhere would end the job. */
static void threads_invalid(void)
{
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2; i++)
        if (!MPI_Bcast(to, 1, MPI_DATATYPE_NULL, 0, copy) ||
            !MPI_Send(from, 1, MPI_DATATYPE_NULL, 0, 0, copy) ||
            !MPI_Send(from, 1, MPI_INT, size, 0, copy))
            MPI_Abort(MPI_COMM_WORLD, 7);
}

/* The program's own status is filled in as ever. */
static void outlives(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Isend(from, 1, MPI_INT, rank, 5, copy, &requests[0]);
    MPI_Irecv(to, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &requests[1]);
    MPI_Comm_free(&copy);
    MPI_Waitall(2, requests, statuses);
    if (statuses[1].MPI_SOURCE != rank || statuses[1].MPI_TAG != 5)
        MPI_Abort(MPI_COMM_WORLD, 8);
}

static MPI_Comm doomed_comm;
static MPI_Datatype doomed_type;

static void *exchange(void *unused)
{
    MPI_Sendrecv(from, 1, doomed_type, 1, 0, NULL, 0, MPI_INT, 1, 0, doomed_comm,
                 MPI_STATUS_IGNORE);
    return unused;
}

/* Rank 0 frees a communicator and a type while its other thread is known to be in a call on them.
 */
static void threads_free(void)
{
    MPI_Comm comm;
    MPI_Datatype type;
    pthread_t thread;

    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (rank == 0) {
        MPI_Type_contiguous(3, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        doomed_comm = comm;
        doomed_type = type;
        pthread_create(&thread, NULL, exchange, NULL);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Type_free(&type);
        MPI_Comm_free(&comm);
        MPI_Barrier(MPI_COMM_WORLD);
        pthread_join(thread, NULL);
    } else {
        MPI_Recv(to, 3, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Send(NULL, 0, MPI_INT, 0, 0, comm);
        MPI_Comm_free(&comm);
    }
}

/* Ranks free two communicators in opposite orders, and one with an intercommunicator's calls. */
static void communicators(void)
{
    MPI_Comm comms[2], half, both, merged;

    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Bcast(to, 1, MPI_INT, 0, comms[i]);
    }
    MPI_Comm_free(&comms[rank % 2]);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&comms[!(rank % 2)]);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 0, &both);
    MPI_Allreduce(from, to, 1, MPI_INT, MPI_SUM, both);
    MPI_Intercomm_merge(both, rank % 2, &merged);
    MPI_Allreduce(from, to, 1, MPI_INT, MPI_SUM, merged);
    MPI_Comm_disconnect(&merged);
    MPI_Comm_free(&both);
}

/* This is how a library ends the private communicator that it keeps on its caller's. */
static int free_inner(MPI_Comm outer, int key, void *inner, void *context)
{
    (void)outer, (void)key, (void)context;
    MPI_Barrier(*(MPI_Comm *)inner);
    return MPI_Comm_free(inner);
}

/* However late a rank is, a copied attribute's callback has run when MPI_Comm_free returns. */
static void callbacks(void)
{
    MPI_Comm first, outer, inner;
    int key;

    MPI_Comm_dup(MPI_COMM_WORLD, &inner);
    MPI_Comm_dup(MPI_COMM_WORLD, &first);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, free_inner, &key, NULL);
    MPI_Comm_set_attr(first, key, &inner);
    MPI_Comm_dup(first, &outer);
    MPI_Barrier(outer);
    be_late();
    MPI_Comm_free(&outer);
    if (inner != MPI_COMM_NULL)
        MPI_Abort(MPI_COMM_WORLD, 5);
}

/* Collectives go on while the copy is in progress, and one rank has driven that further. */
static void idup(void)
{
    MPI_Comm copy;
    MPI_Request request;

    for (int i = 0; i < 14; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    for (int i = 0, found; rank && i < 50; i++, usleep(1000))
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    for (int i = 0; i < 200; i++)
        MPI_Bcast(to, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    MPI_Comm_free(&copy);
}

static size_t heap_after_churn(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        MPI_Comm copy;

        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        for (int i = 0; i < 20; i++)
            MPI_Barrier(i % 2 ? copy : MPI_COMM_SELF);
        MPI_Comm_free(&copy);
    }
    return mallinfo2().uordblks;
}

/* Keeping even a word for each communicator or call would take 160,000 bytes more. */
static void churn(void)
{
    const size_t before = heap_after_churn(1000);

    if (heap_after_churn(20000) > before + 100000)
        MPI_Abort(MPI_COMM_WORLD, 4);
}

static void barriers(void)
{
    MPI_Comm copy;

    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (int i = 0; i < 10; i++)
        MPI_Barrier(i % 2 ? copy : MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_SELF);
}

/* The broadcast is truncated, and so fails, on rank 1 alone. */
static void failure(void)
{
    int two[2] = {0};

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(two, rank == 1 ? 1 : 2, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0, sum; i < 40; i++) {
        MPI_Request request;

        MPI_Iallreduce(&i, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        if (MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS || sum != size * i)
            MPI_Abort(MPI_COMM_WORLD, 6);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        usleep(DELAY_US);
    MPI_Allreduce(from, to, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void paused(void)
{
    MPI_Pcontrol(0);
    be_late();
    MPI_Bcast(to, 1, MPI_INT, size - 1, MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Each rank sends as many messages as the next one's rank, plus one. */
static void traffic(void)
{
    const int next = (rank + 1) % size, before = (rank + size - 1) % size;
    MPI_Comm reversed;

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int i = 0; i <= next; i++)
        MPI_Send(from, 3, MPI_DOUBLE, size - 1 - next, i, reversed);
    MPI_Send(from, 3, MPI_DOUBLE, MPI_PROC_NULL, 0, reversed);
    for (int i = 0; i <= rank; i++)
        MPI_Recv(to, 3, MPI_DOUBLE, size - 1 - before, i, reversed, MPI_STATUS_IGNORE);
}

/* Whether the target has to do anything for these is the MPI's business. */
static void passive(void)
{
    MPI_Win window;
    int *base;

    MPI_Win_allocate(sizeof *base, sizeof *base, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    for (int i = 0; i < 1000; i++) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Put(&i, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
}

/* With a region that is never ended, the regions' tree soon has no depth left. */
static void deep(void)
{
    for (int i = 0; i < 1000; i++) {
        wtime_region_begin("step");
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"planted", planted},
                 {"every", every_collective},
                 {"threads", threads},
                 {"communicators", communicators},
                 {"callbacks", callbacks},
                 {"idup", idup},
                 {"churn", churn},
                 {"types", types},
                 {"barriers", barriers},
                 {"failure", failure},
                 {"paused", paused},
                 {"traffic", traffic},
                 {"passive", passive},
                 {"deep", deep},
                 {"outlives", outlives},
                 {"threads-invalid", threads_invalid},
                 {"threads-free", threads_free}};
    const int level = strstr(argv[1], "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided;

    MPI_Init_thread(&argc, &argv, level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (MPI_Wtime() > 300 && getenv("STARTS_AT_ZERO"))
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (rank == 0)
        fputs("the program has started\n", stderr);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return MPI_Finalize();
}
