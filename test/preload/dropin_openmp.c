/* An OpenMP program that knows nothing of wtime. */
#include <stdio.h>

/* Not from <omp.h>, which only comes with the compiler's own runtime. */
double omp_get_wtime(void), omp_get_wtick(void);

int main(void)
{
    return printf("%.3f %.3f\n", omp_get_wtime(), omp_get_wtick()) < 0;
}
