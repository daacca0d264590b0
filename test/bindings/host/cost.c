/* cost STOCK OURS: loads two builds of libmpi into one process and calls their MPI_Wtime in turns,
 * so that noise hits both. Prints a line a round: the ns per call of each, and ours over stock. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 1001, BATCH = 40000 };

typedef double timer(void);

static void *find(const char *library, const char *symbol)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *found = handle ? dlsym(handle, symbol) : NULL;

    if (!found) {
        fprintf(stderr, "cost: %s\n", dlerror());
        exit(1);
    }
    return found;
}

/* MPICH's MPI_Wtime needs MPI_Init. Open MPI's does not, and cannot be initialized twice. */
static timer *load(const char *library)
{
#ifdef NEEDS_MPI_INIT
    int (*init)(int *, char ***) = find(library, "MPI_Init");

    init(NULL, NULL);
#endif
    return find(library, "MPI_Wtime");
}

/* One copy of the loop serves both, so that its alignment favours neither. */
__attribute__((noinline)) static double ns_per_call(timer *mpi_wtime)
{
    struct timespec from, to;
    volatile double sink = 0;

    clock_gettime(CLOCK_MONOTONIC, &from);
    for (int i = 0; i < BATCH; i++)
        sink = mpi_wtime();
    clock_gettime(CLOCK_MONOTONIC, &to);
    (void)sink;
    return (difftime(to.tv_sec, from.tv_sec) * 1e9 + (double)(to.tv_nsec - from.tv_nsec)) / BATCH;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: cost STOCK OURS\n", stderr);
        return 2;
    }

    timer *const stock = load(argv[1]), *const ours = load(argv[2]);

    for (int round = 0; round < ROUNDS; round++) {
        const double stock_ns = ns_per_call(stock), ours_ns = ns_per_call(ours);

        printf("%.1f %.1f %.3f\n", stock_ns, ours_ns, ours_ns / stock_ns);
    }
    return 0;
}
