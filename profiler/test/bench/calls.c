/* What a preloaded tool adds to an MPI call, and how far apart the ranks leave a barrier. Its
 * calls are a plain program's, so calls.sh can run it under any tool. The program's own call takes
 * turns with the MPI library's entry, which no tool sees. */
#include "private_config.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wtime.h>

enum { ROUNDS = 101, CALLS = 2048, BATCH = 16, BARRIERS = 2001 };

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

/* The ranks of one machine share the calendar clock, whatever is done to their monotonic ones. */
static double true_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (double)(now.tv_sec % 100000) * 1e9 + (double)now.tv_nsec;
}

static void *real(const char *name)
{
    Dl_info library;

    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &library);
    return dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

#define NS_PER(call)                                                                               \
    __extension__({                                                                                \
        const double began_ns = true_ns();                                                         \
        for (int i = 0; i < CALLS; i++)                                                            \
            (call);                                                                                \
        (true_ns() - began_ns) / CALLS;                                                            \
    })
#define SEND(function) NS_PER(function(&word, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD))
#define REDUCE(function) NS_PER(function(&word, &sum, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD))

/* A rank's message to itself, so that no other rank's timing is in the figure. */
struct exchange {
    __typeof__(MPI_Irecv) *receive;
    __typeof__(MPI_Isend) *send;
    __typeof__(MPI_Waitall) *wait;
};

static inline int exchange(struct exchange calls, int rank)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int got;

    calls.receive(&got, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &requests[0]);
    calls.send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &requests[1]);
    return calls.wait(2, requests, statuses);
}

/* Sends to the next rank, which has posted its receives. Only the sends are timed. */
static double ns_per_send_to_peer(__typeof__(MPI_Send) *send, struct exchange reals, int rank)
{
    MPI_Request requests[BATCH];
    MPI_Status statuses[BATCH];
    int got[BATCH], size;
    double ns = 0;

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int batch = 0; batch < CALLS / BATCH; batch++) {
        for (int i = 0; i < BATCH; i++)
            reals.receive(&got[i], 1, MPI_INT, (rank + size - 1) % size, 1, MPI_COMM_WORLD,
                          &requests[i]);
        ns -= true_ns();
        for (int i = 0; i < BATCH; i++)
            send(&rank, 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD);
        ns += true_ns();
        reals.wait(BATCH, requests, statuses);
    }
    return ns / CALLS;
}

/* The least that any tool can add, which is two stamps around the call. */
static volatile int64_t stamped_ns;
#define STAMPED(call)                                                                              \
    __extension__({                                                                                \
        const wtime_instant entry = wtime_now_unordered();                                         \
        (call);                                                                                    \
        stamped_ns += wtime_now_unordered().ns - entry.ns;                                         \
    })
#define STAMPED_SEND(...) STAMPED(real_send(__VA_ARGS__))
#define STAMPED_REDUCE(...) STAMPED(real_reduce(__VA_ARGS__))

static void measure_cost(int rank)
{
    enum { TO_NULL, TO_PEER, REDUCTION, EXCHANGE, SEND_STAMPS, REDUCTION_STAMPS, COLUMNS };
    __typeof__(MPI_Send) *real_send = real("PMPI_Send");
    __typeof__(MPI_Allreduce) *real_reduce = real("PMPI_Allreduce");
    __typeof__(MPI_Wtime) *real_wtime = real("PMPI_Wtime");
    const struct exchange own = {MPI_Irecv, MPI_Isend, MPI_Waitall};
    const struct exchange reals = {real("PMPI_Irecv"), real("PMPI_Isend"), real("PMPI_Waitall")};
    double added_ns[COLUMNS][ROUNDS], wtime_ns[ROUNDS];
    int word = 0, sum;

    for (int round = 0; round < ROUNDS; round++) {
        added_ns[TO_NULL][round] = SEND(MPI_Send);
        added_ns[TO_NULL][round] -= SEND(real_send);
        added_ns[EXCHANGE][round] = NS_PER(exchange(own, rank));
        added_ns[EXCHANGE][round] -= NS_PER(exchange(reals, rank));
        added_ns[SEND_STAMPS][round] = SEND(STAMPED_SEND);
        added_ns[SEND_STAMPS][round] -= SEND(real_send);
        wtime_ns[round] = NS_PER(real_wtime());
        /* The ranks have drifted apart, and no measurement may pay for their meeting again. */
        (void)REDUCE(real_reduce);
        added_ns[REDUCTION][round] = REDUCE(MPI_Allreduce);
        added_ns[REDUCTION][round] -= REDUCE(real_reduce);
        added_ns[REDUCTION_STAMPS][round] = REDUCE(STAMPED_REDUCE);
        added_ns[REDUCTION_STAMPS][round] -= REDUCE(real_reduce);
        added_ns[TO_PEER][round] = ns_per_send_to_peer(MPI_Send, reals, rank);
        added_ns[TO_PEER][round] -= ns_per_send_to_peer(real_send, reals, rank);
    }
    if (rank != 0)
        return;

    const double unit_ns = median_of(wtime_ns, ROUNDS);

    printf("result %9.0f", unit_ns);
    for (int i = 0; i < COLUMNS; i++)
        printf(" %8.0f %5.2f", median_of(added_ns[i], ROUNDS),
               median_of(added_ns[i], ROUNDS) / unit_ns);
    putchar('\n');
}

static void measure_spread(int rank)
{
    static double latest[BARRIERS], earliest[BARRIERS];

    for (int i = 0; i < BARRIERS; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        earliest[i] = latest[i] = true_ns();
    }
    MPI_Allreduce(MPI_IN_PLACE, latest, BARRIERS, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, earliest, BARRIERS, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    for (int i = 0; i < BARRIERS; i++)
        latest[i] -= earliest[i];

    const double median = median_of(latest, BARRIERS);

    if (rank == 0)
        printf("result %8.0f %16.0f\n", median, latest[BARRIERS * 9 / 10]);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    (argc > 1 && strcmp(argv[1], "spread") == 0 ? measure_spread : measure_cost)(rank);
    return MPI_Finalize();
}
