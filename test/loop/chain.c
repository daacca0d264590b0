/* Usage: chain LENGTH. Prints the ns for one multiplication, and the ms that measuring it took. */
#include <stdlib.h>
#include <wtime/bench.h>

#include "chain.h"

int main(int argc, char **argv)
{
    const long length = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    const double start = wtime();
    wtime_bench bench = {0};
    unsigned long x = 3;

    while (wtime_bench_next(&bench))
        x = multiply_in_chain(x, length);
    printf("%.5f %.1f\n", wtime_bench_seconds(&bench) * 1e9 / (double)length,
           (wtime() - start) * 1e3);
    return 0;
}
