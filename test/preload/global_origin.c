/* Usage: global_origin late|early|thread, where skew.c has put rank 0's clock 5000 s ahead, and the
 * others' further still.
 *
 * Each rank says from where MPI_Wtime counts, and whether it went through MPI_Init in order, with
 * no jump. The first read comes after MPI_Init, before it, or from a thread as soon as MPI says
 * that it is initialized, which is when the sync begins. */
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_RUN_S 300.0

static atomic_bool is_over;
static bool has_read, has_jumped;
static double last;

static void read_time(void)
{
    const double now = MPI_Wtime();

    has_jumped |= has_read && (now < last || now > last + LONGEST_RUN_S);
    has_read = true;
    last = now;
}

static void *read_during_sync(void *unused)
{
    for (int has_begun = 0; !has_begun; sched_yield())
        MPI_Initialized(&has_begun);
    for (; !is_over; sched_yield())
        read_time();
    return unused;
}

/* The system call goes past skew.c. */
static bool is_rank_0s_uptime(double seconds)
{
    struct timespec real;

    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &real);

    const double expected = (double)real.tv_sec + 5000,
                 margin = LONGEST_RUN_S + expected / 1000; /* for the clocks' different rates */

    return seconds > expected - margin && seconds < expected + margin;
}

int main(int argc, char **argv)
{
    const bool has_thread = strcmp(argv[1], "thread") == 0;
    pthread_t thread;
    int provided;

    if (strcmp(argv[1], "early") == 0)
        read_time();
    if (has_thread && pthread_create(&thread, NULL, read_during_sync, NULL) != 0)
        return 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    is_over = true;
    if (has_thread)
        pthread_join(thread, NULL);
    read_time();
    if (last >= 0 && last < LONGEST_RUN_S)
        puts("from the start");
    if (is_rank_0s_uptime(last))
        puts("from the boot");
    if (!has_jumped)
        puts("in order");
    return MPI_Finalize();
}
