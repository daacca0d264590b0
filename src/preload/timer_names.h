/* Every name that an MPI library has for its two timer functions: C's, Fortran's four manglings,
 * and MPICH's mpi_f08. Leaving one out, a profiling twin included, would put two clocks in a
 * process. Each macro is a list of declarators. */
#ifndef WTIME_TIMER_NAMES_INCLUDED
#define WTIME_TIMER_NAMES_INCLUDED

#include <wtime.h>

#define WTIME_NAMES                                                                                \
    MPI_Wtime(void), PMPI_Wtime(void), mpi_wtime(void), mpi_wtime_(void), mpi_wtime__(void),       \
        MPI_WTIME(void), pmpi_wtime(void), pmpi_wtime_(void), pmpi_wtime__(void),                  \
        PMPI_WTIME(void), mpi_wtime_f08_(void), pmpi_wtime_f08_(void), pmpir_wtime_f08_(void)
#define WTICK_NAMES                                                                                \
    MPI_Wtick(void), PMPI_Wtick(void), mpi_wtick(void), mpi_wtick_(void), mpi_wtick__(void),       \
        MPI_WTICK(void), pmpi_wtick(void), pmpi_wtick_(void), pmpi_wtick__(void),                  \
        PMPI_WTICK(void), mpi_wtick_f08_(void), pmpi_wtick_f08_(void), pmpir_wtick_f08_(void)

/* OpenMP's timers in C, and in Fortran's manglings. */
#define OPENMP_WTIME_NAMES                                                                         \
    omp_get_wtime(void), omp_get_wtime_(void), omp_get_wtime__(void), OMP_GET_WTIME(void)
#define OPENMP_WTICK_NAMES                                                                         \
    omp_get_wtick(void), omp_get_wtick_(void), omp_get_wtick__(void), OMP_GET_WTICK(void)

/* MPI's two functions under names that no MPI library has. Programs call them through
 * nonshared.c, so they are part of the ABI. */
WTIME_API double wtime_preload_seconds(void), wtime_preload_resolution(void);

#endif
