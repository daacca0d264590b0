/* A plain MPI program that knows nothing of wtime, and whose last rank has too much work. Each step
 * relaxes a rank's cells, exchanges the edges with the neighbours, and sums the change.
 *
 *   mpicc -O2 imbalance.c -o imbalance
 *   mpiexec -n 2 wtime-run --report --trace=trace.json ./imbalance */
#include <mpi.h>
#include <stdio.h>

enum { STEPS = 200, CELLS = 200000 };

static double cells[1 + CELLS * 3 / 2 + 1];

static double relax(int count)
{
    double change = 0;

    for (int i = 1; i <= count; i++) {
        const double step = (cells[i - 1] + cells[i + 1]) / 2 - cells[i];

        cells[i] += step;
        change += step * step;
    }
    return change;
}

int main(int argc, char **argv)
{
    int rank, size;
    double change = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const int count = rank == size - 1 ? CELLS * 3 / 2 : CELLS;
    const int left = (rank + size - 1) % size, right = (rank + 1) % size;

    for (int i = 1; i <= count; i++)
        cells[i] = i % 100;
    for (int step = 0; step < STEPS; step++) {
        MPI_Sendrecv(&cells[count], 1, MPI_DOUBLE, right, 0, &cells[0], 1, MPI_DOUBLE, left, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(&cells[1], 1, MPI_DOUBLE, left, 0, &cells[count + 1], 1, MPI_DOUBLE, right, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        change = relax(count);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("the last step changed the cells by %.1f\n", change);
    return MPI_Finalize();
}
