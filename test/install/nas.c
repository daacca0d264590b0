/* A benchmark that times itself as the NAS Parallel Benchmarks in C do. */
#include <time.h>

void wtime_(double *seconds);

int main(void)
{
    const struct timespec nap = {0, 2000000};
    double before = 0, after = 0;

    wtime_(&before);
    nanosleep(&nap, NULL);
    wtime_(&after);
    return after - before > 1e-3 && after - before < 100 ? 0 : 1;
}
