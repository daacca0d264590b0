/* Heat spreads round a ring, with a piece for each rank and two threads for each piece.
 *
 *     mpicc -O2 -pthread -DWTIME_PROFILE profile_heat.c $(pkg-config --cflags --libs wtime)
 *     WTIME_REPORT=report-%r.txt WTIME_TRACE=trace-%r.json mpiexec -n 2 ./a.out
 */
#define _POSIX_C_SOURCE 200809L
#include <mpi.h>
#include <pthread.h>
#include <wtime/profile.h>

enum { CELLS = 1 << 20, THREADS = 2, STEPS = 8 };

/* Each step reads one row and writes the other. The end cells mirror the neighbouring ranks'. */
static double heat[2][1 + CELLS + 1];
static pthread_barrier_t barrier;

static void meet(void)
{
    WTIME_REGION("barrier");

    pthread_barrier_wait(&barrier);
}

static void relax(const double *from, double *to, int first)
{
    WTIME_FUNCTION();

    for (int i = first; i < first + CELLS / THREADS; i++)
        to[i] = (from[i - 1] + 2 * from[i] + from[i + 1]) / 4;
}

static void *worker(void *first)
{
    WTIME_FUNCTION();

    for (int step = 0; step < STEPS; step++) {
        meet();
        relax(heat[step % 2], heat[1 - step % 2], *(int *)first);
        meet();
    }
    return NULL;
}

static void exchange(double *row, int left, int right)
{
    WTIME_FUNCTION();

    MPI_Sendrecv(&row[1], 1, MPI_DOUBLE, left, 0, &row[CELLS + 1], 1, MPI_DOUBLE, right, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&row[CELLS], 1, MPI_DOUBLE, right, 0, &row[0], 1, MPI_DOUBLE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void solve(int rank, int ranks)
{
    WTIME_FUNCTION();
    pthread_t threads[THREADS];
    int firsts[THREADS];

    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = 1 + i * (CELLS / THREADS);
        if (pthread_create(&threads[i], NULL, worker, &firsts[i]) != 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (int step = 0; step < STEPS; step++) {
        WTIME_REGION("step");

        exchange(heat[step % 2], (rank + ranks - 1) % ranks, (rank + 1) % ranks);
        meet();
        meet();
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 1; i <= CELLS; i++)
        heat[0][i] = heat[1][i] = rank;
    solve(rank, ranks);
    printf("rank %d: its first cell is at %g\n", rank, heat[STEPS % 2][1]);
    MPI_Finalize();
    return 0;
}
